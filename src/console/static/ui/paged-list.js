import { html, nothing } from "../vendor/lit.js";
import { untilNotAimedAt } from "./aiming.js";
import { errorState, loadingState } from "./states.js";
import { t } from "./strings.js";

/** A list that loads a page at a time from `fetchPage(cursor)`. The latest load wins. */
export class PagedList {
  items = [];
  error = null;
  loading = true;
  #host;
  #fetchPage;
  #cursor = null;
  #pages = 1;
  #latest;

  constructor(host, fetchPage) {
    this.#host = host;
    this.#fetchPage = fetchPage;
  }

  /** Starts over from the first page. */
  load() {
    this.#cursor = null;
    this.#pages = 1;
    this.#show({ items: [], loading: true, error: null });
    return this.refresh();
  }

  /** Reads the loaded pages again. What is shown stays meanwhile, and while the user aims at it. */
  refresh() {
    return this.#read([], null, this.#pages);
  }

  more() {
    if (this.loading) return;
    if (this.error) return this.#retry();
    this.#show({ loading: true });
    this.#pages++;
    // This takes the place of a refresh that is under way, so then it has to do that too.
    return this.#latest ? this.refresh() : this.#read(this.items, this.#cursor, 1);
  }

  #retry() {
    this.#show({ loading: true, error: null });
    return this.refresh();
  }

  async #read(items, cursor, count) {
    const attempt = (this.#latest = Symbol());
    try {
      do {
        const page = await this.#fetchPage(cursor);
        if (attempt !== this.#latest) return;
        items = items.concat(page.items);
        cursor = page.next_cursor;
      } while (cursor && --count);
      if (!this.loading) await untilNotAimedAt(this.#host);
      if (attempt !== this.#latest) return;
      this.#cursor = cursor;
      this.#show({ loading: false, error: null, items });
    } catch (error) {
      if (attempt === this.#latest) this.#show({ loading: false, error });
    } finally {
      if (attempt === this.#latest) this.#latest = undefined;
    }
  }

  #show(state) {
    Object.assign(this, state);
    this.#host.requestUpdate();
  }

  /** `items(all)` and `empty()` give the templates. Loading, errors and "more" are drawn here. */
  render({ items, empty }) {
    const body = this.items.length ? items(this.items) : nothing;
    return html`${body}${this.#renderEnd(empty)}`;
  }

  #renderEnd(empty) {
    if (this.error) return errorState(this.error, () => this.#retry());
    if (!this.items.length) return this.loading ? loadingState() : empty();
    if (!this.#cursor) return nothing;
    return html`
      <button type="button" class="option more" @click=${() => this.more()}>
        ${t(this.loading ? "loading" : "more")}
      </button>
    `;
  }
}
