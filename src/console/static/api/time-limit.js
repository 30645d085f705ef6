import { Problem } from "./problem.js";

const USUAL_MS = 20_000;
const LONG_MS = 10 * 60_000;
// Before it answers these, the server may work through a whole directory, log or document.
const LONG_READS = /\/(audit|runs)\/|[?&]as_of=/;
const LONG_WRITES = /\/(audit|runs|workspace|knowledge)\b/;

/** How long the server may take to begin its answer. */
export const patienceFor = (method, url) =>
  (method === "GET" ? LONG_READS : LONG_WRITES).test(url) ? LONG_MS : USUAL_MS;

/** Aborts `signal` with the `network` problem when a request makes no progress for too long. */
export class TimeLimit {
  #expiry = new AbortController();
  #timer;
  signal = this.#expiry.signal;

  /** Gives the request `ms` from this moment. */
  allow(ms = USUAL_MS) {
    this.lift();
    this.#timer = setTimeout(() => this.#expiry.abort(Problem.unanswered()), ms);
  }

  lift() {
    clearTimeout(this.#timer);
  }

  /** Rejects when the time is up, even if `promise` is from a `fetch` that ignores its signal. */
  async wait(promise, ms) {
    this.allow(ms);
    try {
      return await new Promise((resolve, reject) => {
        this.signal.onabort = () => reject(this.signal.reason);
        promise.then(resolve, reject);
      });
    } finally {
      this.lift();
    }
  }

  /** The same response, whose body fails if it stalls or breaks off. */
  watch(response) {
    if (!response.body || [204, 205, 304].includes(response.status)) return response;
    const reader = response.body.getReader();
    let failure;
    const body = new ReadableStream({
      pull: async (stream) => {
        const { done, value } = await this.wait(reader.read()).catch((error) => {
          throw (failure = error.name === "AbortError" ? error : Problem.unanswered());
        });
        if (done) stream.close();
        else stream.enqueue(value);
      },
      cancel: (reason) => reader.cancel(reason),
    });
    const watched = new Response(body, response);
    // Chromium reports any failure of a body as "Failed to fetch".
    for (const read of ["text", "blob", "arrayBuffer"])
      watched[read] = () =>
        Response.prototype[read].call(watched).catch((error) => Promise.reject(failure ?? error));
    return watched;
  }
}
