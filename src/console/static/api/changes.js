import { followEvents, pause } from "./feed.js";
import { pathsChangedBy } from "./paths.js";

const REST_MS = 1000;
const RESTART_MS = 5000;

const feeds = new WeakMap();

/**
 * Calls `refresh` when something that `matters(path, event)` has changed, and on coming back to the
 * tab. A write through `api` gives its path and no event. An event from the feed gives the paths in
 * `pathsChangedBy`, and a burst of them causes one refresh a second. Return `refresh`'s promise, so
 * that the feed waits for it. It stops when `host` leaves the page, or the returned function is
 * called.
 */
export function followChanges(host, api, matters, refresh) {
  const stopped = new AbortController();
  const signal = AbortSignal.any([host.connection, stopped.signal]);
  const listen = (target, type, listener) => target.addEventListener(type, listener, { signal });
  const refreshSoon = coalesced(() => signal.aborted || refresh());
  const isAffectedBy = (event) => pathsChangedBy(event).some((path) => matters(path, event));

  if (!feeds.has(api)) feeds.set(api, new SharedFeed(api));
  listen(feeds.get(api), "events", ({ detail }) => detail.some(isAffectedBy) && refreshSoon());
  listen(feeds.get(api), "start", refreshSoon);
  listen(api, "change", ({ detail }) => matters(detail.path) && refresh());
  listen(document, "visibilitychange", () => document.hidden || refresh());
  feeds.get(api).keepUntil(signal);
  return () => stopped.abort();
}

/** Runs `action` at once. Calls that come while it runs, or just after, share one more run. */
function coalesced(action) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await Promise.allSettled([action(), new Promise((rested) => setTimeout(rested, REST_MS))]);
    }
    running = false;
  };
}

/**
 * One reader of the feed for all who follow an `Api`. Emits `events`, and `start` each time it
 * gets through to the server: a read before then may have failed, or missed a change.
 */
class SharedFeed extends EventTarget {
  #api;
  #followers = 0;
  #reading;

  constructor(api) {
    super();
    this.#api = api;
  }

  keepUntil(signal) {
    if (signal.aborted) return;
    signal.addEventListener("abort", () => --this.#followers || this.#reading.abort());
    if (this.#followers++) return;
    this.#reading = new AbortController();
    this.#read(this.#reading.signal);
  }

  async #read(signal) {
    const onEvents = (detail) => this.dispatchEvent(new CustomEvent("events", { detail }));
    let wasCutOff = false;
    const onStatus = (status) => {
      if (wasCutOff && status === "live") this.dispatchEvent(new Event("start"));
      wasCutOff = status === "reconnecting";
    };
    // A restore from a backup makes the server refuse our position, so a refusal starts over.
    while (!signal.aborted) {
      try {
        const { items } = await this.#api.get(
          "/v1/events",
          { order: "desc", limit: 1 },
          { signal },
        );
        this.dispatchEvent(new Event("start"));
        await followEvents(this.#api, { after: items[0]?.position, signal, onEvents, onStatus });
      } catch (error) {
        if ([401, 403].includes(error.status)) return;
      }
      await pause(this.#api, RESTART_MS, signal);
    }
  }
}
