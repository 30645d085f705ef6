import { icon } from "../design/icons.js";
import { emptyState } from "../ui/states.js";
import { css, html } from "../vendor/lit.js";
import { facts } from "./facts.js";
import { ScopeList } from "./scope-list.js";
import { t } from "./strings.js";
import { purge, restore } from "./trashing.js";

class TrashList extends ScopeList {
  static styles = [
    ScopeList.styles,
    css`
      li.row {
        flex-wrap: wrap;
        justify-content: flex-end;
      }
      .grow {
        flex-basis: 220px;
      }
    `,
  ];

  fetchPage(cursor) {
    return this.client.trashed(cursor, this.filter);
  }

  renderRow(record) {
    const { client } = this;
    const run = (action) => () => this.once(record.id, () => action(client, record));
    return html`
      ${icon("document")}
      <div class="grow"><span class="name">${record.filename}</span>${facts(record)}</div>
      <div class="actions" role="group" aria-label=${record.filename} ?hidden=${!client.mayWrite}>
        <button class="button small" @click=${run(restore)}>
          ${icon("restore")}${t("restore")}
        </button>
        <button class="button small danger" ?hidden=${!client.isOwn} @click=${run(purge)}>
          ${t("purge")}
        </button>
      </div>
    `;
  }

  renderEmpty() {
    return emptyState("trash", t("emptyTrash"), t("emptyTrashHint"));
  }
}

customElements.define("workstead-trash-list", TrashList);
