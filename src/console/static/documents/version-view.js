import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import { html } from "../vendor/lit.js";
import { versionFacts } from "./facts.js";
import "./markdown-view.js";
import { t } from "./strings.js";

/** One `version` of the document `record`, with `actions` as a menu has them. Emits `close`. */
class VersionView extends WorksteadElement {
  static properties = { actions: { attribute: false } };

  #content = new Loaded(this, () => this.client.content(this.record.id, this.version.version));

  connectedCallback() {
    super.connectedCallback();
    this.#content.load();
  }

  firstUpdated() {
    this.find("h2").focus();
  }

  render() {
    const actions = [
      { icon: "back", label: t("allVersions"), run: () => this.emit("close") },
      ...this.actions,
    ];
    return html`
      <div class="stack">
        <div class="page-header">
          <div>
            <h2 tabindex="-1">${t("numbered", this.version)}</h2>
            ${versionFacts(this.version)}
          </div>
          <div class="row wrap">
            ${actions.map((action) => html`<button class="button small" @click=${action.run}>${icon(action.icon)}${action.label}</button>`)}
          </div>
        </div>
        ${this.#content.render(({ text }) => html`<workstead-markdown class="card" .text=${text} .filename=${this.record.filename}></workstead-markdown>`)}
      </div>
    `;
  }
}

customElements.define("workstead-version", VersionView);
