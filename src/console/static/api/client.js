import { Problem } from "./problem.js";
import { fetchWithProgress } from "./progress.js";

const never = () => new Promise(() => {});

/**
 * The REST API, reached with a token or through the embedder's own `fetch`.
 * Emits `change` (`detail.path`) after each write, and `unauthenticated` on a 401.
 */
export class Api extends EventTarget {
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

  /** Resolves to a successful `Response`, or throws a `Problem`. `onProgress` gets 0 to 1. */
  request(method, path, options = {}) {
    if (this.#closing.signal.aborted) return never();
    const signal = AbortSignal.any([this.#closing.signal, options.signal].filter(Boolean));
    return this.#whileOpen(this.#request(method, path, { ...options, signal }));
  }

  #whileOpen(promise) {
    return promise.finally(() => this.#closing.signal.aborted && never());
  }

  async #request(method, path, { query, json, body, headers, signal, onProgress }) {
    const init = { method, body, signal, headers: { ...headers } };
    if (this.#token) init.headers.Authorization = `Bearer ${this.#token}`;
    if (json !== undefined) {
      init.headers["Content-Type"] = "application/json";
      init.body = JSON.stringify(json);
    }
    const response = await this.#send(this.#baseUrl + path + queryString(query), init, onProgress);
    if (response.status === 401) this.dispatchEvent(new Event("unauthenticated"));
    if (!response.ok) throw await Problem.of(response, this);
    if (method !== "GET") this.dispatchEvent(new CustomEvent("change", { detail: { path } }));
    return response;
  }

  async #send(url, init, onProgress) {
    try {
      if (onProgress && !this.#fetch) return await fetchWithProgress(url, init, onProgress);
      return await (this.#fetch ?? fetch)(url, init);
    } catch {
      init.signal?.throwIfAborted();
      throw Problem.unanswered();
    }
  }
}

function queryString(query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}
