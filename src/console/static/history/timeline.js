import { PagedList } from "../ui/paged-list.js";
import { followEvents } from "../api/feed.js";
import { Names } from "./names.js";

const MOST_ARRIVALS = 500;

/** The events that match `{ type, subject }`, newest first: those that arrive, then pages. */
export class Timeline {
  status = "connecting";
  #host;
  #api;
  #filters;
  #pages;
  #arrivals = [];
  #hasMore = false;
  #following;
  #closed = new AbortController();

  constructor(host, api, filters) {
    this.#host = host;
    this.#api = api;
    this.#filters = filters;
    this.names = new Names(api);
    this.#pages = new PagedList(host, (cursor) => this.#fetchPage(cursor));
    this.#pages.load();
  }

  get events() {
    // A page that was read again may hold some that had arrived.
    const newestPaged = Number(this.#pages.items[0]?.position ?? 0);
    const unpaged = this.#arrivals.filter(({ position }) => Number(position) > newestPaged);
    return [...unpaged, ...this.#pages.items];
  }

  more() {
    if (this.#hasMore) return this.#pages.more();
  }

  close() {
    this.#closed.abort();
  }

  render({ events, empty }) {
    const body = () => (this.events.length ? events(this.events) : empty());
    return this.#pages.render({ items: body, empty: body });
  }

  async #fetchPage(cursor) {
    const page = await this.#api.get("/v1/events", { ...this.#filters, cursor, order: "desc" });
    await this.names.learn(page.items);
    this.#hasMore = Boolean(page.next_cursor);
    if (!cursor) this.#follow(page.items[0]?.position);
    return page;
  }

  #follow(after) {
    this.#following?.abort();
    this.#following = new AbortController();
    this.#arrivals = [];
    const signal = AbortSignal.any([this.#following.signal, this.#closed.signal]);
    followEvents(this.#api, {
      filters: this.#filters,
      after,
      signal,
      onEvents: (events) => this.#receive(events, signal),
      onStatus: (status) => {
        this.status = status;
        this.#host.requestUpdate();
      },
    });
  }

  async #receive(events, signal) {
    // After a flood, such as an import, start again from the newest page.
    if (this.#arrivals.length + events.length > MOST_ARRIVALS) {
      this.#following.abort();
      return this.#pages.load();
    }
    await this.names.learn(events);
    if (signal.aborted) return;
    this.#arrivals = [...events.toReversed(), ...this.#arrivals];
    this.#host.requestUpdate();
  }
}
