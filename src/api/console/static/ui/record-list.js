import { changesRecords } from "../api/paths.js";
import { PagedList } from "./paged-list.js";

/** A list of projects or conversations that follows the changes made through `host.api`. */
export class RecordList extends PagedList {
  #host;

  constructor(host, path, query) {
    super(host, (cursor) => host.api.get(path, { limit: 30, ...query(), cursor }));
    this.#host = host;
    host.addController(this);
  }

  hostConnected() {
    this.refresh();
    this.#host.api.addEventListener("change", this.#follow);
  }

  hostDisconnected() {
    this.#host.api.removeEventListener("change", this.#follow);
  }

  #follow = ({ detail }) => changesRecords(detail.path) && this.refresh();
}
