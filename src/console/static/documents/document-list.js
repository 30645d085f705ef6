import { icon } from "../design/icons.js";
import { addressParams } from "../shell/address.js";
import { emptyState } from "../ui/states.js";
import { css, html } from "../vendor/lit.js";
import { facts, lockBadge } from "./facts.js";
import { ScopeList } from "./scope-list.js";
import { t } from "./strings.js";

class DocumentList extends ScopeList {
  static styles = [
    ScopeList.styles,
    css`
      .card {
        overflow: hidden;
      }
      li:hover {
        background: var(--sunken);
      }
      a::after {
        position: absolute;
        inset: 0;
        content: "";
      }
    `,
  ];

  fetchPage(cursor) {
    return this.client.documents(cursor, this.filter);
  }

  renderRow(record) {
    const from = this.filter && String(addressParams());
    return html`
      ${icon("document")}
      <div class="grow">
        <a class="name" href=${this.client.href({ id: record.id, from })}>${record.filename}</a>
        ${facts(record)}
      </div>
      ${lockBadge(record)}${icon("chevron-right")}
    `;
  }

  renderEmpty() {
    return emptyState("document", t("noDocuments"), this.client.mayWrite && t("noDocumentsHint"));
  }
}

customElements.define("workstead-document-list", DocumentList);
