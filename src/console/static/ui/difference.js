import { diffLines } from "../vendor/diff.js";
import { css, html } from "../vendor/lit.js";
import "./diff-lines.js";
import { t } from "./diff-strings.js";
import { WorksteadElement } from "./element.js";
import { emptyState } from "./states.js";

const CONTEXT_LINES = 3;
const OPTIONS = { stripTrailingCr: true, ignoreNewlineAtEof: true, timeout: 2000 };

/** The lines that differ between two texts. */
class Difference extends WorksteadElement {
  static properties = { older: { attribute: false }, newer: { attribute: false } };

  static styles = css`
    .card {
      overflow: hidden;
    }
    header {
      padding: var(--space-2) var(--space-4);
      border-bottom: 1px solid var(--border);
      background: var(--sunken);
    }
  `;

  render() {
    const changes = diffLines(this.older, this.newer, OPTIONS);
    if (!changes) return emptyState("compare", t("tooDifferent"));
    const [added, removed] = ["added", "removed"].map((kind) =>
      changes.reduce((total, change) => total + (change[kind] ? change.count : 0), 0),
    );
    if (!added && !removed) return emptyState("check", t("sameText"));
    return html`
      <section class="card" aria-label=${t("difference")}>
        <header class="row">
          <span class="badge success">${t("linesAdded", { added })}</span>
          <span class="badge danger">${t("linesRemoved", { removed })}</span>
        </header>
        <workstead-diff-lines .lines=${numberedLines(changes)}></workstead-diff-lines>
      </section>
    `;
  }
}

function numberedLines(changes) {
  let [before, after] = [1, 1];
  return changes.flatMap(({ value, added, removed }, index) => {
    const kind = added ? "added" : removed ? "removed" : "same";
    const texts = value.replace(/\n$/, "").split("\n");
    const lines = texts.map((text) => ({
      kind,
      text,
      before: added ? null : before++,
      after: removed ? null : after++,
    }));
    if (kind !== "same") return lines;
    const head = index === 0 ? 0 : CONTEXT_LINES;
    const tail = index === changes.length - 1 ? 0 : CONTEXT_LINES;
    const skipped = lines.length - head - tail;
    if (skipped > CONTEXT_LINES) lines.splice(head, skipped, { kind: "gap" });
    return lines;
  });
}

customElements.define("workstead-difference", Difference);
