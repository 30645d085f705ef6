import { inOwnWords } from "./problems.js";

export const GLOBAL = "global";
const MOST_PASSAGES = 20;

export const basePath = (name) => `/v1/knowledge/${encodeURIComponent(name)}`;

/** The address of a scope, `{ base, owner, scope }`, or with `id` of a document in it. */
export function documentsHref({ id, ...params }) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return `#/documents${id ? `/${id}` : ""}?${query}`;
}

/**
 * The API calls for one scope of one knowledge base. A base that is shared with the user has an
 * `owner` and their `access`. `label()` names the base and the scope.
 */
export class ScopeClient {
  constructor(api, { base, scope, owner, access, label }) {
    Object.assign(this, { api, base, scope, owner, access, label });
  }

  get isOwn() {
    return !this.owner;
  }

  get mayWrite() {
    return this.isOwn || this.access === "write";
  }

  href(params) {
    return documentsHref({ base: this.base, owner: this.owner, scope: this.scope, ...params });
  }

  documents(cursor, contains) {
    return this.#json("GET", "/documents", { query: { cursor, contains } });
  }

  trashed(cursor, contains) {
    return this.#json("GET", "/trash", { query: { cursor, contains } });
  }

  search(q) {
    return this.#json("GET", "/search", { query: { q, top_k: MOST_PASSAGES } });
  }

  /** What an agent in this scope would find: the global and the shared documents too. */
  searchAllBases(q) {
    return this.api.get("/v1/search", { q, project_id: this.scope, top_k: MOST_PASSAGES });
  }

  /** Resolves to `added`, `replaced` or `unchanged`. */
  async add(file, { replace, onProgress, signal }) {
    const options = { body: formWith(file), onProgress, signal, query: { replace } };
    const { status } = await this.#request("POST", "/documents", options);
    if (status === 201) return "added";
    return replace ? "replaced" : "unchanged";
  }

  create(filename, text) {
    return this.#json("POST", "/documents", { body: formWith(new File([text], filename)) });
  }

  record(id) {
    return this.#json("GET", `/documents/${id}`);
  }

  markdown(id, version, options) {
    return this.#request("GET", `/documents/${id}/content`, { query: { version }, ...options });
  }

  async content(id, version) {
    const response = await this.markdown(id, version);
    return { text: await response.text(), etag: response.headers.get("ETag") };
  }

  original(id, options) {
    return this.#request("GET", `/documents/${id}/raw`, options);
  }

  versions(id, cursor) {
    return this.#json("GET", `/documents/${id}/versions`, { query: { cursor } });
  }

  /** Resolves to the content as it was saved. */
  async edit(id, { text, etag }) {
    const headers = { "Content-Type": "text/markdown; charset=utf-8", "If-Match": etag };
    const saved = await this.#request("PUT", `/documents/${id}/content`, { body: text, headers });
    return { text, etag: saved.headers.get("ETag") };
  }

  revert(id, version) {
    return this.#json("POST", `/documents/${id}/revert`, { json: { version } });
  }

  rename(id, filename) {
    return this.#json("PATCH", `/documents/${id}`, { json: { filename } });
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
    const { base, scope, owner } = this;
    const scoped = { ...options, query: { project_id: scope, owner, ...query } };
    return this.api
      .request(method, basePath(base) + path, scoped)
      .catch((problem) => inOwnWords(problem, owner));
  }
}

function formWith(file) {
  const form = new FormData();
  form.append("file", file);
  return form;
}
