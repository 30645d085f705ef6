import { icon } from "../design/icons.js";
import { currentRoute } from "../shell/routes.js";
import { drafts } from "../shell/drafts.js";
import { transfers } from "../transfers/transfers.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import { toast, toastError } from "../ui/toast.js";
import { css, html, nothing } from "../vendor/lit.js";
import { facts, lockBadge } from "./facts.js";
import { segmented } from "./segmented.js";
import { t } from "./strings.js";
import { trash } from "./trashing.js";

// Imported when a document opens, so that the list loads without the parser or the diff library.
const loadPanes = () =>
  Promise.all([import("./markdown-view.js"), import("./editor.js"), import("./versions.js")]);

/** One document, to read, edit or compare with its past. */
class DocumentPage extends WorksteadElement {
  static properties = { pane: { state: true } };

  static styles = css`
    .page {
      gap: var(--space-4);
    }
    .back {
      justify-self: start;
      margin-left: calc(-1 * var(--space-3));
    }
    workstead-markdown {
      padding: clamp(var(--space-4), 4vw, var(--space-6));
    }
  `;

  #document = new Loaded(this, async () => {
    const [record, content] = await Promise.all([
      this.client.record(this.documentId),
      this.client.content(this.documentId),
      loadPanes(),
    ]);
    return { record, content };
  });

  connectedCallback() {
    super.connectedCallback();
    this.pane = drafts.has(this.documentId) ? "edit" : "read";
    this.#document.load();
  }

  get #scopeHref() {
    return this.client.href({ q: currentRoute().params.get("q") });
  }

  async #toggleLock({ id, locked }) {
    await this.client.setLocked(id, !locked).catch(toastError);
    await this.#document.load();
  }

  #download({ id, filename }) {
    transfers.download({ name: filename, request: (options) => this.client.original(id, options) });
  }

  async #trash(record) {
    if ((await trash(this.client, record)) && this.isConnected) location.hash = this.#scopeHref;
  }

  async #finishEditing({ detail: { saved } }) {
    await this.#document.load();
    if (saved) toast(t("saved"));
    this.pane = "read";
    await this.updateComplete;
    this.find("[aria-pressed='true']")?.focus();
  }

  render() {
    return html`
      <div class="page">
        <a class="back button quiet small" href=${this.#scopeHref}>${icon("back")}${t("back")}</a>
        ${this.#document.render(
          ({ record, content }) => html`${this.#renderHeader(record)}${this.#renderPane(content)}`,
        )}
      </div>
    `;
  }

  #renderHeader(record) {
    const { filename, locked } = record;
    const unsaved = drafts.has(this.documentId);
    const editing = unsaved || this.pane === "edit";
    return html`
      <header>
        <div class="row wrap">
          <h1>${filename}</h1>
          ${lockBadge(record)}
          ${unsaved && this.pane !== "edit" ? html`<span class="badge warning">${t("unsaved")}</span>` : nothing}
        </div>
        ${facts(record)}
      </header>
      <div class="page-header">
        ${segmented({
          choices: ["read", "edit", "versions"],
          chosen: this.pane,
          unavailable: locked && !unsaved && "edit",
          choose: (pane) => (this.pane = pane),
        })}
        <div class="row wrap">
          <button class="button small" @click=${() => this.#download(record)}>
            ${icon("download")}${t("original")}
          </button>
          <button
            class="button small"
            ?disabled=${editing && !locked}
            @click=${() => this.#toggleLock(record)}
          >
            ${icon(locked ? "unlock" : "lock")}${t(locked ? "unlock" : "lock")}
          </button>
          <button
            class="button small danger"
            ?disabled=${locked || editing}
            @click=${() => this.#trash(record)}
          >
            ${icon("trash")}${t("moveToTrash")}
          </button>
        </div>
      </div>
    `;
  }

  #renderPane(content) {
    const { client, documentId, pane } = this;
    if (pane === "read")
      return html`<div class="card">
        <workstead-markdown .text=${content.text}></workstead-markdown>
      </div>`;
    if (pane === "versions") {
      return html`<workstead-versions
        .client=${client}
        .documentId=${documentId}
      ></workstead-versions>`;
    }
    return html`
      <workstead-document-editor
        .client=${client}
        .documentId=${documentId}
        .content=${content}
        @finish=${this.#finishEditing}
      ></workstead-document-editor>
    `;
  }
}

customElements.define("workstead-document", DocumentPage);
