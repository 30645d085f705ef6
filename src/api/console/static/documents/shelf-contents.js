import { currentRoute } from "../shell/routes.js";
import { WorksteadElement } from "../ui/element.js";
import "../ui/search-field.js";
import { css, html } from "../vendor/lit.js";
import "./document-list.js";
import "./passages.js";
import { segmented } from "./segmented.js";
import { t } from "./strings.js";
import "./trash-list.js";
import "./uploads.js";

/** What a shelf holds. The tab and the search are kept in the address, for the way back. */
class ShelfContents extends WorksteadElement {
  static properties = { tab: { state: true }, query: { state: true } };

  static styles = css`
    .toolbar {
      justify-content: space-between;
    }
    ws-search-field {
      flex: 0 1 360px;
    }
  `;

  connectedCallback() {
    super.connectedCallback();
    const { params } = currentRoute();
    this.tab = params.get("tab") === "trash" ? "trash" : "documents";
    this.query = params.get("q") ?? "";
  }

  firstUpdated() {
    this.#fillSearch(this.query);
  }

  async #fillSearch(text) {
    const field = this.find("ws-search-field");
    await field.updateComplete;
    field.find("input").value = text;
  }

  #chooseTab(tab) {
    this.#show(tab, "");
    this.#fillSearch("");
  }

  #show(tab, query) {
    Object.assign(this, { tab, query });
    history.replaceState(null, "", this.shelf.href({ tab, q: query }));
  }

  render() {
    return html`
      <div class="stack">
        <ws-document-uploads .shelf=${this.shelf}></ws-document-uploads>
        <div class="toolbar row">
          ${segmented({
            choices: ["documents", "trash"],
            chosen: this.tab,
            choose: (tab) => this.#chooseTab(tab),
          })}
          <ws-search-field
            label=${t("search")}
            @search=${({ detail }) => this.#show("documents", detail)}
          ></ws-search-field>
        </div>
        ${this.#renderList()}
      </div>
    `;
  }

  #renderList() {
    const { query } = this;
    if (query) return html`<ws-passages .shelf=${this.shelf} .query=${query}></ws-passages>`;
    if (this.tab === "trash") return html`<ws-trash-list .shelf=${this.shelf}></ws-trash-list>`;
    return html`<ws-document-list .shelf=${this.shelf}></ws-document-list>`;
  }
}

customElements.define("ws-shelf-contents", ShelfContents);
