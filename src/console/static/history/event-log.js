/** Request options that name `user`, which only an auditor has to do. */
export const onBehalfOf = (user) =>
  user ? { headers: { "X-On-Behalf-Of": encodeURIComponent(user) } } : {};

export const positionOf = (event) => Number(event.position);

/** Reads the events that match `filters`, from any position and in either direction. */
export class EventLog {
  #api;
  #options;
  #filters;

  constructor(api, { user, ...filters }) {
    this.#api = api;
    this.#options = onBehalfOf(user);
    this.#filters = filters;
  }

  /** The last event at or before a position or a time, whether or not it matches. */
  async lastAt(until) {
    const { items } = await this.#get({ until, order: "desc", limit: 1 });
    return items[0];
  }

  /** Resolves to `{ events, hasMore }`, newest first. Without a position, the newest of all. */
  async through(position, limit) {
    let { until } = this.#filters;
    if (position !== undefined) {
      const last = until ? ((await this.lastAt(until))?.position ?? 0) : position;
      until = Math.min(position, last);
    }
    return this.#read({ until, order: "desc", limit });
  }

  /** The same for the events that follow a position. */
  after(position, limit) {
    return this.#read({ after: position, limit });
  }

  async #read(query) {
    const pages = await Promise.all(this.#queries().map((it) => this.#get({ ...it, ...query })));
    const unique = new Map(pages.flatMap(({ items }) => items).map((it) => [it.position, it]));
    const all = [...unique.values()].sort((a, b) => positionOf(b) - positionOf(a));
    return {
      events: query.order === "desc" ? all.slice(0, query.limit) : all.slice(-query.limit),
      hasMore: all.length > query.limit || pages.some((page) => page.next_cursor),
    };
  }

  /** The feed's `run` finds what a run's token did. Its start and end have it as their subject. */
  #queries() {
    const { run, subject } = this.#filters;
    if (!run || (subject && subject !== run)) return [this.#filters];
    return [this.#filters, { ...this.#filters, run: null, subject: run }];
  }

  #get(query) {
    return this.#api.get("/v1/events", query, this.#options);
  }
}
