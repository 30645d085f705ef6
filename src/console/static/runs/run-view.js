import { WorksteadElement } from "../ui/element.js";
import { html } from "../vendor/lit.js";
import "./run-list.js";
import { t } from "./strings.js";

/** One run by itself, which History links to. It may be in no conversation, or far down one. */
class RunView extends WorksteadElement {
  render() {
    return html`
      <div class="page">
        <header class="page-header"><h1>${t("oneRun")}</h1></header>
        <workstead-runs
          .api=${this.api}
          .runId=${this.route.id}
          .linksConversations=${true}
        ></workstead-runs>
      </div>
    `;
  }
}

customElements.define("workstead-run-view", RunView);
