import { changesRecords, WORKSPACE } from "../api/paths.js";
import { transfers } from "../transfers/transfers.js";
import { isAtOrUnder, nameOf } from "./paths.js";

/** Whether a write can have changed a listing. One to a project can hide or reveal its directory. */
export const changesFiles = (path) =>
  /\/workspace\/|^\/v1\/runs/.test(path) || changesRecords(path);

/**
 * The file routes under one root: the workspace, or a conversation's directory. With `top`, lists
 * keep to that folder, though paths still start from the root.
 */
export class FileStore {
  constructor(api, root, { top = "", includeUnbound } = {}) {
    Object.assign(this, { api, root, top, includeUnbound });
  }

  get isWorkspace() {
    return this.root === WORKSPACE && !this.top;
  }

  showingUnbound() {
    return new FileStore(this.api, this.root, { top: this.top, includeUnbound: true });
  }

  list(path, cursor, filters) {
    const query = { path, cursor, limit: 200, order: "natural", ...filters };
    return this.api.get(`${this.root}/tree`, { include_unbound: this.includeUnbound, ...query });
  }

  grep(pattern, cursor) {
    const query = { path: this.top, pattern, cursor, literal: true, ignore_case: true };
    return this.api.get(`${this.root}/grep`, query);
  }

  /** Whether the listing leaves out any of these: in `projects`, what leads to no project. */
  async hides(paths) {
    const filtered = paths.filter((path) => path.startsWith("projects/"));
    if (!this.isWorkspace || this.includeUnbound || !filtered.length) return false;
    const roots = await everyItem((cursor) =>
      this.api.get(`${this.root}/visibility`, { cursor, limit: 500 }),
    );
    const shows = (path, root) => isAtOrUnder(path, root) || isAtOrUnder(root, path);
    return filtered.some((path) => !roots.some(({ workdir_path }) => shows(path, workdir_path)));
  }

  read({ path, version }, options) {
    return this.api.request("GET", `${this.root}/file`, { query: { path, version }, ...options });
  }

  lines(path, offset, limit) {
    return this.api.get(`${this.root}/text`, { path, offset, limit });
  }

  download(file) {
    transfers.download({ name: nameOf(file.path), request: (options) => this.read(file, options) });
  }

  write(path, body, { replace: overwrite, ...options }) {
    return this.api.put(`${this.root}/file`, { query: { path, overwrite }, body, ...options });
  }

  makeFolder(path, options) {
    return this.api.post(`${this.root}/directory`, { path }, options);
  }

  move(from, to) {
    return this.api.post(`${this.root}/move`, { from, to });
  }

  /** Resolves to its entry in the trash, if that can be read. */
  async delete(path) {
    await this.api.delete(`${this.root}/entry`, { path, recursive: true });
    const trash = await this.trashed().catch(() => null);
    return trash?.items.find((item) => item.path === path);
  }

  async trashed(cursor) {
    const { items, next_cursor } = await this.api.get(`${this.root}/trash`, { cursor });
    const inside = items.filter(({ path }) => isAtOrUnder(path, this.top));
    return !inside.length && next_cursor
      ? this.trashed(next_cursor)
      : { items: inside, next_cursor };
  }

  allTrashed() {
    return everyItem((cursor) => this.trashed(cursor));
  }

  restore(id, path) {
    return this.api.post(`${this.root}/trash/${id}/restore`, { path });
  }

  purge(id) {
    return this.api.delete(`${this.root}/trash/${id}`);
  }

  versions(path, cursor) {
    return this.api.get(`${this.root}/file/versions`, { path, cursor });
  }

  forget(path) {
    return this.api.delete(`${this.root}/file/versions`, { path });
  }
}

async function everyItem(fetchPage, cursor) {
  const { items, next_cursor } = await fetchPage(cursor);
  return next_cursor ? items.concat(await everyItem(fetchPage, next_cursor)) : items;
}
