const PAUSE_MS = 1000;
const LONGEST_RETRY_MS = 15_000;
const PAGE = 500;

/**
 * Hands each batch of events past `after` to `onEvents`, in order, until `signal` aborts.
 * `onStatus` gets `live`, `reconnecting` or, after a refusal, `stopped`.
 *
 * It polls, and holds no stream: over HTTP/1.1 a browser has six connections to a server for all
 * its tabs, and an embedder's `fetch` or proxy may hold a stream back. A hidden tab asks for
 * nothing, and catches up when it is shown.
 */
export async function followEvents(api, { filters, after, signal, onEvents, onStatus }) {
  let pauseMs = PAUSE_MS;
  let status;
  const report = (next) => next !== status && onStatus?.((status = next));
  while (!signal.aborted) {
    try {
      const page = await api.get("/v1/events", { ...filters, after, limit: PAGE }, { signal });
      report("live");
      pauseMs = PAUSE_MS;
      if (page.items.length) {
        await onEvents(page.items);
        after = page.items.at(-1).position;
      }
      if (page.next_cursor) continue;
    } catch (error) {
      if (signal.aborted) return;
      if (error.isRefusal && error.status !== 429) return report("stopped");
      report("reconnecting");
      pauseMs = Math.min(pauseMs * 2, LONGEST_RETRY_MS);
    }
    await pause(api, pauseMs, signal);
  }
}

/** Waits until it is worth asking again. A write, or coming back to the tab, cuts that short. */
export function pause(api, ms, signal) {
  const over = new AbortController();
  return new Promise((resolve) => {
    const wake = () => (signal.aborted || !document.hidden) && resolve();
    const options = { signal: over.signal };
    setTimeout(wake, ms);
    api.addEventListener("change", wake, options);
    signal.addEventListener("abort", wake, options);
    document.addEventListener("visibilitychange", wake, options);
    window.addEventListener("online", wake, options);
  }).finally(() => over.abort());
}
