import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { ask } from "../ui/questions.js";
import { css, html, nothing } from "../vendor/lit.js";
import { chooseFiles, dropTarget } from "./choosing.js";
import "./folder.js";
import "./preview.js";
import { t } from "./strings.js";

/** The tree of a `store`, with uploads and previews. Its slot starts the toolbar. */
class FileBrowser extends WorksteadElement {
  static properties = { store: { attribute: false }, uploadLabel: {}, previewed: { state: true } };

  static styles = css`
    slot {
      display: block;
      margin-right: auto;
    }
    .card {
      min-height: 120px;
      padding: var(--space-2);
    }
  `;

  upload(folder, files) {
    for (const file of files) this.store.upload(folder, file);
  }

  makeFolder(folder) {
    return ask({
      heading: t("newFolder"),
      label: t("folderName"),
      action: t("create"),
      submit: (name) => this.store.makeFolder(folder, name),
    });
  }

  preview(entry) {
    this.previewed = entry;
  }

  render() {
    const upload = (files) => this.upload("", files);
    const drop = dropTarget(upload);
    return html`
      <div class="stack">
        <div class="row wrap">
          <slot></slot>
          <div class="row">
            <button class="button" @click=${() => this.makeFolder("")}>
              ${icon("folder-plus")}${t("newFolder")}
            </button>
            <button class="button primary" @click=${() => chooseFiles(upload)}>
              ${icon("upload")}${this.uploadLabel ?? t("upload")}
            </button>
          </div>
        </div>
        <div class="card" @dragover=${drop} @dragleave=${drop} @drop=${drop}>
          <workstead-folder .browser=${this} .store=${this.store} path=""></workstead-folder>
        </div>
      </div>
      ${this.previewed ? html`<workstead-preview .store=${this.store} .entry=${this.previewed} @close=${() => this.preview(null)}></workstead-preview>` : nothing}
    `;
  }
}

customElements.define("workstead-file-browser", FileBrowser);
