import "../ui/dialog.js";
import { WorksteadElement } from "../ui/element.js";
import { errorNotice } from "../ui/states.js";
import { html } from "../vendor/lit.js";
import "./directory-browser.js";
import { t } from "./strings.js";

/** A dialog that ends in a chosen directory. A subclass supplies `save()`. Emits `saved`, `close`. */
export class DirectoryForm extends WorksteadElement {
  static properties = {
    path: {},
    newFolder: { state: true },
    busy: { state: true },
    error: { state: true },
  };

  async #submit(event) {
    event.preventDefault();
    if (this.busy) return;
    Object.assign(this, { busy: true, error: null });
    try {
      const exists = await this.find("workstead-directory-browser").makeChoice();
      if (!exists || !this.isConnected) return;
      const saved = await this.save();
      if (!this.isConnected) return;
      this.emit("saved", saved);
      this.#close();
    } catch (error) {
      this.error = error;
    } finally {
      this.busy = false;
    }
  }

  #close() {
    this.find("workstead-dialog").close();
  }

  renderForm({ heading, fields, action, complete = true }) {
    return html`
      <workstead-dialog heading=${heading} @close=${() => this.emit("close")}>
        <form class="stack" @submit=${this.#submit}>
          ${fields}
          <workstead-directory-browser
            .api=${this.api}
            .path=${this.path}
            @navigate=${({ detail }) => (this.path = detail)}
            @name=${({ detail }) => (this.newFolder = detail)}
          ></workstead-directory-browser>
          ${errorNotice(this.error)}
          <div class="actions">
            <button type="button" class="button" @click=${this.#close}>${t("cancel")}</button>
            <button
              class="button primary"
              ?disabled=${!complete || !(this.newFolder ?? this.path) || this.busy}
            >
              ${action}
            </button>
          </div>
        </form>
      </workstead-dialog>
    `;
  }
}
