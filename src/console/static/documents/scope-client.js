import { inOwnWords } from "./problems.js";

export const GLOBAL = "global";
const MOST_PASSAGES = 20;

/** The API calls for one scope of one knowledge base. */
export class ScopeClient {
  constructor(api, base, scope) {
    Object.assign(this, { api, base, scope });
  }

  /** The address of the scope, or with `id` of a document in it. */
  href({ id, ...params } = {}) {
    const given = Object.entries({ base: this.base, scope: this.scope, ...params });
    const query = new URLSearchParams(given.filter(([, value]) => value));
    return `#/documents${id ? `/${id}` : ""}?${query}`;
  }

  documents(cursor) {
    return this.#json("GET", "/documents", { query: { cursor } });
  }

  trashed(cursor) {
    return this.#json("GET", "/trash", { query: { cursor } });
  }

  search(q) {
    return this.#json("GET", "/search", { query: { q, top_k: MOST_PASSAGES } });
  }

  /** Resolves to `added`, `replaced` or `unchanged`. */
  async add(file, { replace, onProgress, signal }) {
    const body = new FormData();
    body.append("file", file);
    const options = { body, onProgress, signal, query: { replace } };
    const { status } = await this.#request("POST", "/documents", options);
    if (status === 201) return "added";
    return replace ? "replaced" : "unchanged";
  }

  record(id) {
    return this.#json("GET", `/documents/${id}`);
  }

  async content(id, version) {
    const response = await this.#request("GET", `/documents/${id}/content`, { query: { version } });
    return { text: await response.text(), etag: response.headers.get("ETag") };
  }

  original(id, options) {
    return this.#request("GET", `/documents/${id}/raw`, options);
  }

  versions(id, cursor) {
    return this.#json("GET", `/documents/${id}/versions`, { query: { cursor } });
  }

  edit(id, { text, etag }) {
    const headers = { "Content-Type": "text/markdown; charset=utf-8", "If-Match": etag };
    return this.#json("PUT", `/documents/${id}/content`, { body: text, headers });
  }

  setLocked(id, locked) {
    return this.#json(locked ? "PUT" : "DELETE", `/documents/${id}/lock`);
  }

  trash(id) {
    return this.#json("DELETE", `/documents/${id}`);
  }

  restore(id, filename) {
    return this.#json("POST", `/trash/${id}/restore`, { query: { filename } });
  }

  purge(id) {
    return this.#request("DELETE", `/trash/${id}`);
  }

  async #json(method, path, options) {
    return (await this.#request(method, path, options)).json();
  }

  #request(method, path, { query, ...options } = {}) {
    const url = `/v1/knowledge/${encodeURIComponent(this.base)}${path}`;
    const scoped = { ...options, query: { project_id: this.scope, ...query } };
    return this.api.request(method, url, scoped).catch(inOwnWords);
  }
}
