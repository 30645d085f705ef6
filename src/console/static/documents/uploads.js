import { icon } from "../design/icons.js";
import { chooseFiles, dropTarget } from "../files/choosing.js";
import { transfers } from "../transfers/transfers.js";
import { WorksteadElement } from "../ui/element.js";
import { css, html } from "../vendor/lit.js";
import { create } from "./document-actions.js";
import { t } from "./strings.js";

/** Takes files dropped or picked, and adds them to the transfers. Or starts a document by hand. */
class Uploads extends WorksteadElement {
  static properties = { client: { attribute: false } };

  static styles = css`
    .zone {
      flex-wrap: wrap;
      justify-content: flex-end;
      gap: var(--space-3);
      padding: var(--space-4);
      border: 1px dashed var(--border-strong);
      border-radius: var(--radius-lg);
    }
    .zone:not([data-dropping]) {
      background: var(--sunken);
    }
    .zone > .icon {
      width: 20px;
      height: 20px;
      color: var(--accent);
    }
    .grow {
      flex-basis: 240px;
    }
    p {
      overflow-wrap: anywhere;
    }
    strong {
      font-weight: 500;
    }
  `;

  #drag = dropTarget((files) => this.#add(files));

  #add(files) {
    const { client } = this;
    const place = { label: client.label(), href: client.href() };
    for (const file of files) {
      const send = (options) => client.add(file, options);
      transfers.upload({ name: file.name, place, group: "documents", send });
    }
  }

  render() {
    return html`
      <div class="zone row" @dragover=${this.#drag} @dragleave=${this.#drag} @drop=${this.#drag}>
        ${icon("upload")}
        <div class="grow">
          <strong>${t("drop")}</strong>
          <p class="muted small">${t("formats", { place: this.client.label() })}</p>
        </div>
        <div class="actions">
          <button class="button" @click=${() => create(this.client)}>${t("newDocument")}</button>
          <button class="button primary" @click=${() => chooseFiles((files) => this.#add(files))}>
            ${t("pick")}
          </button>
        </div>
      </div>
    `;
  }
}

customElements.define("workstead-document-uploads", Uploads);
