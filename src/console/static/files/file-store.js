import { joinPath } from "../api/paths.js";
import { transfers } from "../transfers/transfers.js";

/** The file routes under one root: the workspace, or a conversation's directory. */
export class FileStore {
  constructor(api, root, { includeUnbound } = {}) {
    Object.assign(this, { api, root, includeUnbound });
  }

  list(path, cursor) {
    return this.api.get(`${this.root}/tree`, {
      path,
      cursor,
      limit: 200,
      include_unbound: this.includeUnbound,
    });
  }

  read(path, headers) {
    return this.api.request("GET", `${this.root}/file`, { query: { path }, headers });
  }

  download({ path, name }) {
    const request = (options) =>
      this.api.request("GET", `${this.root}/file`, { query: { path }, ...options });
    transfers.download({ name, request });
  }

  upload(folder, file) {
    const path = joinPath(folder, file.name);
    const send = ({ replace: overwrite, ...options }) =>
      this.api.put(`${this.root}/file`, { query: { path, overwrite }, body: file, ...options });
    transfers.upload({ name: file.name, send });
  }

  makeFolder(folder, name) {
    return this.api.post(`${this.root}/directory`, { path: joinPath(folder, name) });
  }
}
