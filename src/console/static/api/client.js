import { Problem } from "./problem.js";
import { fetchWithProgress } from "./progress.js";
import { patienceFor, TimeLimit } from "./time-limit.js";

const SLOWEST_BYTES_PER_MS = 10;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const never = () => new Promise(() => {});

/**
 * The REST API, reached with a token or through the embedder's own `fetch`.
 * Emits `change` (`detail.path`) after each write, and `unauthenticated` on a 401.
 */
export class Api extends EventTarget {
  /** Whose token it is, where that is known. */
  uid;
  #baseUrl;
  #token;
  #fetch;
  #closing = new AbortController();

  constructor({ baseUrl, token, fetch } = {}) {
    super();
    this.#baseUrl = (baseUrl ?? "").replace(/\/$/, "");
    this.#token = token;
    this.#fetch = fetch;
  }

  /**
   * Aborts every request, and sends no more. Their promises never settle, so that nothing which
   * waits for one goes on to show a toast, ask a question or send the next file.
   */
  close() {
    this.#closing.abort();
  }

  get(path, query, options) {
    return this.json("GET", path, { query, ...options });
  }

  post(path, json, options) {
    return this.json("POST", path, { json, ...options });
  }

  put(path, options) {
    return this.json("PUT", path, options);
  }

  patch(path, json, options) {
    return this.json("PATCH", path, { json, ...options });
  }

  delete(path, query, options) {
    return this.json("DELETE", path, { query, ...options });
  }

  async json(method, path, options) {
    const response = await this.request(method, path, options);
    if (response.status === 204) return null;
    return this.#whileOpen(response.json().catch(() => Promise.reject(Problem.unanswered())));
  }

  /**
   * Resolves to a successful `Response`, or throws a `Problem`. `onProgress` gets 0 to 1.
   * `timeout` is how many milliseconds the server may take to begin its answer.
   */
  request(method, path, options = {}) {
    if (this.#closing.signal.aborted) return never();
    const signal = AbortSignal.any([this.#closing.signal, options.signal].filter(Boolean));
    return this.#whileOpen(this.#request(method, path, { ...options, signal }));
  }

  #whileOpen(promise) {
    return promise.finally(() => this.#closing.signal.aborted && never());
  }

  async #request(method, path, { query, json, body, headers, signal, keepalive, ...sending }) {
    const init = { method, body, signal, keepalive, headers: { ...headers } };
    if (this.#token) init.headers.Authorization = `Bearer ${this.#token}`;
    if (json !== undefined) {
      init.headers["Content-Type"] = "application/json";
      init.body = JSON.stringify(json);
    }
    const response = await this.#send(this.#baseUrl + path + queryString(query), init, sending);
    if (response.status === 401) this.dispatchEvent(new Event("unauthenticated"));
    if (!response.ok) throw await Problem.of(response, this);
    if (method !== "GET") this.dispatchEvent(new CustomEvent("change", { detail: { path } }));
    return response;
  }

  async #send(url, init, { onProgress, timeout = patienceFor(init.method, url) }) {
    const limit = new TimeLimit();
    const limited = { ...init, signal: AbortSignal.any([init.signal, limit.signal]) };
    const sent = (share) => {
      limit.allow(share < 1 ? undefined : timeout);
      onProgress?.(share);
    };
    try {
      const isUpload = onProgress || init.body instanceof Blob;
      if (isUpload && !this.#fetch) return await limit.wait(fetchWithProgress(url, limited, sent));
      // An embedder's `fetch` reports no progress, so an upload gets the time that a slow line needs.
      const sendingMs = (init.body?.size ?? 0) / SLOWEST_BYTES_PER_MS;
      const answer = Promise.resolve((this.#fetch ?? fetch)(url, limited));
      return limit.watch(await limit.wait(answer, Math.min(timeout + sendingMs, LONGEST_TIMER_MS)));
    } catch {
      init.signal.throwIfAborted();
      throw Problem.unanswered();
    }
  }
}

function queryString(query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}
