import { addressParams, keepInAddress } from "../shell/address.js";
import { WorksteadElement } from "../ui/element.js";
import "../ui/search-field.js";
import { segmented } from "../ui/segmented.js";
import { css, html, nothing } from "../vendor/lit.js";
import "./document-list.js";
import "./passages.js";
import { t } from "./strings.js";
import "./trash-list.js";
import "./uploads.js";

/** What a scope holds: its documents or its trash, filtered by `name`, or the hits for `q`. */
class ScopeContents extends WorksteadElement {
  static properties = {
    client: { attribute: false },
    catalog: { attribute: false },
    shown: { state: true },
  };

  static styles = css`
    .toolbar .segmented {
      margin-right: auto;
    }
    #name {
      flex: 0 1 200px;
    }
    #q {
      flex: 0 1 320px;
    }
    @media (max-width: 760px) {
      #name {
        flex: 1 1 120px;
      }
      #q {
        flex: 1 1 100%;
      }
    }
  `;

  connectedCallback() {
    super.connectedCallback();
    this.shown = { name: "", q: "", ...Object.fromEntries(addressParams()) };
  }

  firstUpdated() {
    for (const key of ["name", "q"]) this.find(`#${key}`).value = this.shown[key];
  }

  #show(changes) {
    for (const key of ["name", "q"]) if (key in changes) this.find(`#${key}`).value = changes[key];
    this.shown = { ...this.shown, ...changes };
    keepInAddress(changes);
  }

  render() {
    const { client, shown } = this;
    return html`
      <div class="stack">
        ${client.mayWrite ? html`<workstead-document-uploads .client=${client}></workstead-document-uploads>` : nothing}
        <div class="toolbar row wrap">
          ${segmented(t, {
            choices: ["documents", "trash"],
            chosen: shown.tab === "trash" ? "trash" : "documents",
            choose: (tab) => this.#show({ tab: tab === "trash" ? tab : "", q: "" }),
          })}
          <workstead-search-field
            id="name"
            label=${t("filter")}
            @search=${({ detail }) => this.#show({ name: detail, q: "" })}
          ></workstead-search-field>
          <workstead-search-field
            id="q"
            label=${t(shown.all ? "searchAll" : "search")}
            @search=${({ detail }) => this.#show({ q: detail, name: "", tab: "" })}
          ></workstead-search-field>
        </div>
        ${shown.q ? this.#renderSearch(shown) : this.#renderList(shown)}
      </div>
    `;
  }

  #renderSearch({ q, all }) {
    return html`
      <label class="row">
        <input
          type="checkbox"
          .checked=${Boolean(all)}
          @change=${({ target }) => this.#show({ all: target.checked ? "1" : "" })}
        />
        ${t("allBases")}
      </label>
      <workstead-passages
        .client=${this.client}
        .catalog=${this.catalog}
        .query=${q}
        .inAllBases=${Boolean(all)}
      ></workstead-passages>
    `;
  }

  #renderList({ tab, name }) {
    const { client } = this;
    return tab === "trash"
      ? html`<workstead-trash-list .client=${client} .filter=${name}></workstead-trash-list>`
      : html`<workstead-document-list .client=${client} .filter=${name}></workstead-document-list>`;
  }
}

customElements.define("workstead-scope-contents", ScopeContents);
