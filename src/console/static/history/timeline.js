import { EventLog, positionOf } from "./event-log.js";
import { findMoment, isAfter, isBefore, momentOf } from "./moment.js";
import { Names } from "./names.js";

const PAGE_SIZE = 50;
const SHOWN_AFTER_A_JUMP = 10;
const MOST_KEPT_WHILE_LIVE = 500;

/**
 * An unbroken stretch of the events that match `filters`, newest first, around `moment`.
 * Its actions run one at a time, so each starts from where the one before ended.
 */
export class Timeline {
  events = [];
  moment = null;
  hasOlder = false;
  hasNewer = false;
  isLoaded = false;
  /** `{ error, retry }`, after an action that failed. */
  failure = null;
  #host;
  #log;
  #destination;
  #queue = Promise.resolve();
  #catchingUp = false;

  constructor(host, api, filters) {
    this.#host = host;
    this.#log = new EventLog(api, filters);
    this.names = new Names(api);
  }

  get earlier() {
    return this.events.find((event) => isBefore(event, this.moment));
  }

  /** `at` is a position, a time, or null for the present. */
  goTo(at) {
    if (at === this.#destination && !this.failure) return;
    this.#destination = at;
    return this.#enqueue(async () => {
      if (at !== this.#destination) return;
      const event = this.events.find(({ position }) => position === at);
      await this.#show(event ? momentOf(event) : at && (await findMoment(this.#log, at)));
    });
  }

  /** Goes one event "earlier" or "later", and calls `arrive(at)`. The present follows the last. */
  step(direction, arrive) {
    return this.#enqueue(async () => {
      if (!this.isLoaded) return;
      const later = this.events.findLast((event) => isAfter(event, this.moment));
      const event = direction === "earlier" ? this.earlier : later;
      if (!event && direction === "earlier") return;
      this.#destination = event?.position ?? null;
      arrive(this.#destination);
      await this.#show(event ? momentOf(event) : null);
    });
  }

  loadOlder() {
    return this.#enqueue(() => this.#addOlder());
  }

  loadNewer() {
    return this.#enqueue(() => this.#addNewer());
  }

  /** Adds what was recorded meanwhile, if the stretch reaches the end of the log. */
  catchUp() {
    if (this.#catchingUp) return;
    this.#catchingUp = true;
    return this.#enqueue(async () => {
      this.#catchingUp = false;
      if (this.failure?.error.code === "network") this.failure.retry();
      if (!this.isLoaded || this.hasNewer) return;
      const kept = Math.max(this.events.length, MOST_KEPT_WHILE_LIVE);
      await this.#addNewer();
      if (this.moment) return;
      // After a flood, such as an import, start again from the newest page.
      if (this.hasNewer) await this.#jump();
      this.hasOlder ||= this.events.length > kept;
      this.events = this.events.slice(0, kept);
    });
  }

  #enqueue(action) {
    this.#queue = this.#queue
      .then(action)
      .catch((error) => (this.failure = { error, retry: () => this.#retry(action) }))
      .then(() => this.#host.requestUpdate());
    return this.#queue;
  }

  #retry(action) {
    this.failure = null;
    this.#enqueue(action);
  }

  /** Loads an event on each side of the moment too, where there is one, for the next step. */
  async #show(moment) {
    if (!this.#reaches(moment)) await this.#jump(moment?.position);
    if (moment?.event && !this.events.includes(moment.event))
      await this.names.learn([moment.event]);
    this.moment = moment;
    this.failure = null;
    if (!this.earlier) await this.#addOlder();
    if (this.hasNewer && !isAfter(this.events[0], moment)) await this.#addNewer();
  }

  #reaches(moment) {
    if (!this.isLoaded) return false;
    if (!moment) return !this.hasNewer;
    const isTooNew = this.hasNewer && moment.position > positionOf(this.events[0]);
    return !isTooNew && !(this.hasOlder && isAfter(this.events.at(-1), moment));
  }

  async #jump(position) {
    const [older, newer] = await Promise.all([
      this.#log.through(position, PAGE_SIZE),
      position === undefined
        ? { events: [], hasMore: false }
        : this.#log.after(position, SHOWN_AFTER_A_JUMP),
    ]);
    const events = [...newer.events, ...older.events];
    await this.names.learn(events);
    Object.assign(this, { events, hasOlder: older.hasMore, hasNewer: newer.hasMore });
    this.isLoaded = true;
  }

  async #addOlder() {
    if (!this.hasOlder) return;
    const { events, hasMore } = await this.#log.through(
      positionOf(this.events.at(-1)) - 1,
      PAGE_SIZE,
    );
    await this.names.learn(events);
    Object.assign(this, { events: [...this.events, ...events], hasOlder: hasMore });
  }

  async #addNewer() {
    const { events, hasMore } = await this.#log.after(this.events[0]?.position ?? 0, PAGE_SIZE);
    await this.names.learn(events);
    Object.assign(this, { events: [...events, ...this.events], hasNewer: hasMore });
  }
}
