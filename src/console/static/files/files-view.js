import { WORKSPACE } from "../api/paths.js";
import { WorksteadElement } from "../ui/element.js";
import { html } from "../vendor/lit.js";
import "./file-browser.js";
import { FileStore } from "./file-store.js";
import { t } from "./strings.js";
import "./usage.js";

class FilesView extends WorksteadElement {
  #store;

  render() {
    this.#store ??= new FileStore(this.api, WORKSPACE);
    return html`
      <div class="page">
        <header class="page-header">
          <div>
            <h1>${t("files")}</h1>
            <p>${t("intro")}</p>
          </div>
        </header>
        <workstead-file-browser .store=${this.#store}>
          <workstead-usage .api=${this.api}></workstead-usage>
        </workstead-file-browser>
      </div>
    `;
  }
}

customElements.define("workstead-files", FilesView);
