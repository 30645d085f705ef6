import "../ui/dialog.js";
import { WorksteadElement } from "../ui/element.js";
import { css, html } from "../vendor/lit.js";
import { choice } from "./choice.js";
import { SearchableList } from "./searchable-list.js";
import { t } from "./strings.js";

/** Emits `choose` with an earlier conversation's directory, or `close`. Creates nothing. */
class HistoryDialog extends WorksteadElement {
  static styles = css`
    .results {
      height: 280px;
      overflow-y: auto;
    }
  `;

  #candidates = new SearchableList(this, "/v1/projects/history-candidates", (candidate) =>
    this.emit("choose", candidate.workdir_path),
  );

  firstUpdated() {
    this.#candidates.open();
  }

  render() {
    return html`
      <workstead-dialog heading=${t("fromHistory")} @close=${() => this.emit("close")}>
        <div class="stack">
          <p class="muted">${t("historyHint")}</p>
          ${this.#candidates.renderField(t("searchHistory"))}
          <div class="results">
            ${this.#candidates.renderResults(this.#renderCandidate, t("noHistory"))}
          </div>
        </div>
      </workstead-dialog>
    `;
  }

  #renderCandidate = ({ title, workdir_path }) =>
    choice({
      iconName: "chat",
      title: title || t("untitled"),
      detail: workdir_path,
      choose: () => this.emit("choose", workdir_path),
    });
}

customElements.define("workstead-history-dialog", HistoryDialog);
