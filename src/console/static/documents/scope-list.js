import { WorksteadElement } from "../ui/element.js";
import { PagedList } from "../ui/paged-list.js";
import { emptyState } from "../ui/states.js";
import { css, html, repeat } from "../vendor/lit.js";
import { followDocuments } from "./following.js";
import { t } from "./strings.js";

/** A list that follows changes. A subclass has `fetchPage`, `renderRow` and `renderEmpty`. */
export class ScopeList extends WorksteadElement {
  static properties = { client: { attribute: false }, filter: {} };

  static styles = css`
    li.row {
      position: relative;
    }
    li > .icon {
      color: var(--muted);
    }
    .name {
      display: block;
      color: inherit;
      font-weight: 500;
      text-decoration: none;
      overflow-wrap: anywhere;
    }
  `;

  #list = new PagedList(this, (cursor) => this.fetchPage(cursor));

  connectedCallback() {
    super.connectedCallback();
    followDocuments(this, () => this.#list.refresh());
  }

  willUpdate(changed) {
    if (changed.has("filter")) this.#list.load();
  }

  render() {
    const row = (record) => html`<li class="row">${this.renderRow(record)}</li>`;
    return html`
      <div class="card" tabindex="-1">
        ${this.#list.render({
          items: (all) =>
            html`<ul class="list divided">
              ${repeat(all, ({ id }) => id, row)}
            </ul>`,
          empty: () =>
            this.filter ? emptyState("search", t("noNames", this)) : this.renderEmpty(),
        })}
      </div>
    `;
  }
}
