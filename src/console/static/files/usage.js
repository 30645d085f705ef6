import { followChanges } from "../api/changes.js";
import { formatSize } from "../i18n/format.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import { css, html } from "../vendor/lit.js";
import { t } from "./strings.js";

const FIGURES = ["workspace_bytes", "history_bytes", "trash_bytes", "document_bytes"];

/** How much room the user's files, versions, trash and documents take. */
class Usage extends WorksteadElement {
  static styles = css`
    dl.row {
      gap: var(--space-1) var(--space-5);
    }
    dd {
      font-weight: 600;
      font-variant-numeric: tabular-nums;
    }
  `;

  #usage = new Loaded(this, () => this.api.get("/v1/usage"));

  connectedCallback() {
    super.connectedCallback();
    this.#usage.load();
    // Measuring walks the disk, so it follows the feed's pace and not each write.
    followChanges(
      this,
      this.api,
      (path, event) => Boolean(event),
      () => this.#usage.load(),
    );
  }

  render() {
    const usage = this.#usage.value;
    const figure = (key) => html`
      <div>
        <dt class="muted small">${t(key)}</dt>
        <dd>${usage ? formatSize(usage[key]) : "–"}</dd>
      </div>
    `;
    return html`<div role="group" aria-label=${t("usage")}>
      <dl class="row wrap">${FIGURES.map(figure)}</dl>
    </div>`;
  }
}

customElements.define("workstead-usage", Usage);
