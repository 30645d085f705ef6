import { followChanges } from "../api/changes.js";
import { changesRecords } from "../api/paths.js";
import { PagedList } from "../ui/paged-list.js";
import "../ui/search-field.js";
import { html, repeat } from "../vendor/lit.js";
import { t } from "./strings.js";

// Safari ends a composition before the Enter that confirms it, which only this key code gives away.
const COMPOSING = 229;

/** A list route that takes `q`, with its search field. Enter there chooses the only match. */
export class SearchableList {
  #query = "";
  #host;
  #path;
  #choose;
  #list;
  #stopFollowing;

  constructor(host, path, choose) {
    this.#host = host;
    this.#path = path;
    this.#choose = choose;
    this.#list = new PagedList(host, (cursor) =>
      host.api.get(path, { q: this.#query, limit: 20, cursor }),
    );
  }

  get items() {
    return this.#list.items;
  }

  /** Reads the list, and follows changes to it until `close`. */
  open() {
    this.close();
    this.#search("");
    const refresh = () => this.#list.refresh();
    this.#stopFollowing = followChanges(this.#host, this.#host.api, changesRecords, refresh);
  }

  close() {
    this.#stopFollowing?.();
  }

  #search(query) {
    this.#query = query;
    this.#list.load();
  }

  /** It asks the server, since the results that are shown may be those of an earlier text. */
  async #chooseOnlyMatch(event) {
    if (event.key !== "Enter" || event.isComposing || event.keyCode === COMPOSING) return;
    const field = event.currentTarget;
    const q = field.value;
    if (!q) return;
    const found = await this.#host.api.get(this.#path, { q, limit: 2 }).catch(() => null);
    if (!field.isConnected || field.value !== q) return;
    if (found?.items.length === 1) this.#choose(found.items[0]);
    else this.#search(q);
  }

  renderField(label) {
    return html`<workstead-search-field
      autofocus
      label=${label}
      @search=${({ detail }) => this.#search(detail)}
      @keydown=${(event) => this.#chooseOnlyMatch(event)}
    ></workstead-search-field>`;
  }

  renderResults(renderItem, whenEmpty) {
    return this.#list.render({
      // Keyed, so that the focus stays on its row when another arrives above it.
      items: (items) => repeat(items, (item) => item.id ?? item.workdir_path, renderItem),
      empty: () => html`<p class="state">${this.#query ? t("noMatches") : whenEmpty}</p>`,
    });
  }
}
