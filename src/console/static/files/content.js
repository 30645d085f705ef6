import { formatSize } from "../i18n/format.js";
import { WorksteadElement } from "../ui/element.js";
import { emptyState, errorState, loadingState } from "../ui/states.js";
import { css, html, nothing } from "../vendor/lit.js";
import { nameOf } from "./paths.js";
import { readPreview, TEXT_LIMIT } from "./preview-content.js";
import { t } from "./strings.js";

/** A `file`'s text or image. With a `line`, the text around that. */
class FileContent extends WorksteadElement {
  static properties = { content: { state: true } };

  static styles = css`
    pre,
    img {
      max-height: 60vh;
      border-radius: var(--radius);
      background: var(--sunken);
    }
    pre {
      padding: var(--space-4);
      overflow: auto;
      font-size: var(--text-sm);
      white-space: pre-wrap;
      overflow-wrap: anywhere;
    }
    img {
      width: 100%;
      min-height: 120px;
      object-fit: scale-down;
    }
  `;

  connectedCallback() {
    super.connectedCallback();
    this.#load();
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    if (this.content?.imageUrl) URL.revokeObjectURL(this.content.imageUrl);
  }

  async #load() {
    this.content = null;
    const content = await readPreview(this.store, this.file).catch((error) => ({ error }));
    if (!this.isConnected) return;
    this.content = content.image ? { imageUrl: URL.createObjectURL(content.image) } : content;
  }

  updated() {
    this.find("mark")?.scrollIntoView({ block: "center" });
  }

  render() {
    if (!this.content) return loadingState();
    return html`<div class="stack">${this.#renderContent(this.content)}</div>`;
  }

  #renderContent({ error, imageUrl, text, truncated, around }) {
    if (error) return errorState(error, () => this.#load());
    if (imageUrl)
      return html`<img
        src=${imageUrl}
        alt=${nameOf(this.file.path)}
        @error=${this.#rejectImage}
      />`;
    if (around)
      return html`
        <pre tabindex="0">${around.before}<mark>${around.line}</mark>${around.after}</pre>
        ${truncated ? html`<p class="notice">${t("aroundLine", this.file)}</p>` : nothing}
      `;
    if (text === undefined) return emptyState("file", t("noPreview"), t("noPreviewHint"));
    if (text === "") return emptyState("file", t("emptyFile"));
    return html`
      <pre tabindex="0">${text}</pre>
      ${truncated ? html`<p class="notice">${t("truncated", { size: formatSize(TEXT_LIMIT) })}</p>` : nothing}
    `;
  }

  #rejectImage() {
    URL.revokeObjectURL(this.content.imageUrl);
    this.content = {};
  }
}

customElements.define("workstead-file-content", FileContent);
