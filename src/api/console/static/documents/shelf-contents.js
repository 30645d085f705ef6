import { currentRoute } from "../shell/routes.js";
import { WorksteadElement } from "../ui/element.js";
import { css, html } from "../vendor/lit.js";
import "./document-list.js";
import "./passages.js";
import { segmented } from "./segmented.js";
import { t } from "./strings.js";
import "./trash-list.js";
import "./uploads.js";

const TYPING_PAUSE_MS = 250;

/** What a shelf holds. The tab and the search are kept in the address, for the way back. */
class ShelfContents extends WorksteadElement {
  static properties = { tab: { state: true }, query: { state: true } };

  static styles = css`
    .toolbar {
      justify-content: space-between;
    }
    input {
      flex: 0 1 360px;
    }
  `;

  #typing;

  connectedCallback() {
    super.connectedCallback();
    const { params } = currentRoute();
    this.tab = params.get("tab") === "trash" ? "trash" : "documents";
    this.query = params.get("q") ?? "";
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    clearTimeout(this.#typing);
  }

  #show(tab, query) {
    clearTimeout(this.#typing);
    Object.assign(this, { tab, query });
    history.replaceState(null, "", this.shelf.href({ tab, q: query }));
  }

  #type({ target, isComposing }) {
    clearTimeout(this.#typing);
    if (isComposing) return;
    this.#typing = setTimeout(() => this.#show("documents", target.value), TYPING_PAUSE_MS);
  }

  render() {
    return html`
      <div class="stack">
        <ws-document-uploads .shelf=${this.shelf}></ws-document-uploads>
        <div class="toolbar row">
          ${segmented({
            choices: ["documents", "trash"],
            chosen: this.tab,
            choose: (tab) => this.#show(tab, ""),
          })}
          <input
            type="search"
            maxlength="2000"
            aria-label=${t("search")}
            placeholder=${t("search")}
            .value=${this.query}
            @input=${this.#type}
            @compositionend=${this.#type}
          />
        </div>
        ${this.#renderList()}
      </div>
    `;
  }

  #renderList() {
    const query = this.query.trim();
    if (query) return html`<ws-passages .shelf=${this.shelf} .query=${query}></ws-passages>`;
    if (this.tab === "trash") return html`<ws-trash-list .shelf=${this.shelf}></ws-trash-list>`;
    return html`<ws-document-list .shelf=${this.shelf}></ws-document-list>`;
  }
}

customElements.define("ws-shelf-contents", ShelfContents);
