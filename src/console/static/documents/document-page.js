import { icon } from "../design/icons.js";
import { addressParams, keepInAddress } from "../shell/address.js";
import { drafts } from "../shell/drafts.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import { segmented } from "../ui/segmented.js";
import { errorNotice } from "../ui/states.js";
import { toastError } from "../ui/toast.js";
import { css, html, nothing } from "../vendor/lit.js";
import { downloadOriginal, rename } from "./document-actions.js";
import { facts, lockBadge } from "./facts.js";
import { followDocuments } from "./following.js";
import { omissionList } from "./omissions.js";
import { t } from "./strings.js";
import { restore, trash } from "./trashing.js";

// Imported when a document opens, so that the list loads without the parser or the diff library.
const loadPanes = () =>
  Promise.all([import("./markdown-view.js"), import("./editor.js"), import("./versions.js")]);

/** One document, to read, edit or compare with its past. */
class DocumentPage extends WorksteadElement {
  static properties = { client: { attribute: false }, pane: { state: true } };

  static styles = css`
    .page {
      gap: var(--space-4);
    }
    .back {
      justify-self: start;
      margin-left: calc(-1 * var(--space-3));
    }
    .scope {
      margin-block: var(--space-1);
      overflow-wrap: anywhere;
    }
    .omissions {
      display: block;
    }
    summary {
      cursor: pointer;
    }
  `;

  #from = addressParams().get("from");
  #passageLine = Number(addressParams().get("line"));
  #document = new Loaded(this, () => this.#read());

  connectedCallback() {
    super.connectedCallback();
    const isNew = addressParams().has("new");
    keepInAddress({ new: "" });
    this.pane = isNew || drafts.has(this.documentId) ? "edit" : "read";
    this.#document.load();
    followDocuments(this, () => this.isRunning("trash") || this.#document.load());
  }

  /** Resolves to `{ record, content }`, with an `error` if that is only what was last seen. */
  async #read() {
    const { client, documentId: id } = this;
    try {
      const [record] = await Promise.all([client.record(id), loadPanes()]);
      const last = this.#document.value;
      const isSame = last?.content.etag === `"${record.version}"`;
      return { record, content: isSame ? last.content : await client.content(id) };
    } catch (error) {
      // An edit stays in reach, whatever became of its document.
      const last = this.#document.value ?? drafts.get(id);
      if (!last) throw error;
      return { record: last.record, content: last.content, error };
    }
  }

  /** The list that led here, as it was. It may be of another base, if this was a search's hit. */
  get #backHref() {
    return this.#from ? `#/documents?${this.#from}` : this.client.href();
  }

  async #toggleLock({ id, locked }) {
    await this.client.setLocked(id, !locked).catch(toastError);
    await this.#document.load();
  }

  async #trash(record) {
    if ((await trash(this.client, record)) && this.isConnected) location.hash = this.#backHref;
  }

  async #finishEditing({ detail: saved }) {
    if (saved) this.#document.value.content = saved;
    this.#document.load();
    this.#passageLine = 0;
    this.pane = "read";
    await this.updateComplete;
    this.find("[aria-pressed='true']")?.focus();
  }

  render() {
    return html`
      <div class="page">
        <a class="back button quiet small" href=${this.#backHref}>${icon("back")}${t("back")}</a>
        ${this.#document.render((shown) => this.#renderDocument(shown))}
      </div>
    `;
  }

  #renderDocument(shown) {
    const { record, error } = shown;
    const unsaved = drafts.has(record.id);
    return html`
      <header>
        <div class="row wrap">
          <h1>${record.filename}</h1>
          ${lockBadge(record)}
          ${unsaved && this.pane !== "edit" ? html`<span class="badge warning">${t("unsaved")}</span>` : nothing}
        </div>
        <p class="scope row muted small">
          ${icon("book")}<a href=${this.client.href()}>${this.client.label()}</a>
        </p>
        ${facts(record)}
      </header>
      <div class="page-header">
        ${segmented(t, {
          choices:
            this.client.mayWrite || unsaved ? ["read", "edit", "versions"] : ["read", "versions"],
          chosen: this.pane,
          unavailable: (record.locked || error?.isRefusal) && !unsaved && "edit",
          choose: (pane) => (this.pane = pane),
        })}
        <div class="row wrap">${this.#renderActions(shown, unsaved || this.pane === "edit")}</div>
      </div>
      ${this.pane === "edit" ? nothing : errorNotice(error)} ${this.#renderPane(shown, unsaved)}
    `;
  }

  #renderActions({ record, error }, editing) {
    const { client } = this;
    const { locked } = record;
    const button = (label, iconName, run, disabled = false) => html`
      <button
        class="button small ${iconName === "trash" ? "danger" : ""}"
        ?disabled=${disabled}
        @click=${() => this.once(run.name, run)}
      >
        ${icon(iconName)}${t(label)}
      </button>
    `;
    const actions = {
      download: () => downloadOriginal(client, record),
      rename: () => rename(client, record),
      lock: () => this.#toggleLock(record),
      trash: () => this.#trash(record),
      restore: () => restore(client, record),
    };
    if (error?.isRefusal) {
      const mayRestore = error.code === "document_not_found" && client.mayWrite;
      return mayRestore ? button("restore", "restore", actions.restore) : nothing;
    }
    const lock = locked ? "unlock" : "lock";
    return html`
      ${button("original", "download", actions.download)}
      ${client.mayWrite ? button("rename", "edit", actions.rename, locked) : nothing}
      ${client.isOwn ? button(lock, lock, actions.lock, editing && !locked) : nothing}
      ${client.mayWrite ? button("moveToTrash", "trash", actions.trash, locked || editing) : nothing}
    `;
  }

  #renderPane({ record, content, error }, unsaved) {
    const { client, pane } = this;
    if (pane === "edit") {
      return html`
        <workstead-document-editor
          .client=${client}
          .record=${record}
          .content=${content}
          .obstacle=${error}
          @refused=${() => this.#document.load()}
          @finish=${this.#finishEditing}
        ></workstead-document-editor>
      `;
    }
    if (error?.isRefusal) return nothing;
    if (pane === "versions") {
      return html`<workstead-versions
        .client=${client}
        .record=${record}
        .mayRevert=${client.mayWrite && !record.locked && !unsaved}
      ></workstead-versions>`;
    }
    return html`
      ${omissionList(record)}
      <workstead-markdown
        class="card"
        .text=${content.text}
        .filename=${record.filename}
        .line=${this.#passageLine}
      ></workstead-markdown>
    `;
  }
}

customElements.define("workstead-document", DocumentPage);
