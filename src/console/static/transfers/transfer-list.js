import { icon } from "../design/icons.js";
import { explain } from "../i18n/problems.js";
import { relinkButton } from "../projects/relink.js";
import { WorksteadElement } from "../ui/element.js";
import { css, html, nothing, repeat } from "../vendor/lit.js";
import { t } from "./strings.js";
import { transfers } from "./transfers.js";

const MOST_ROWS = 100;
const URGENCY = ["active", "conflict", "failed", "waiting", "done"];
const TONES = { done: "success", conflict: "warning", failed: "danger" };
const RESULTS = ["added", "replaced", "unchanged"];

/** The transfers, in a panel under every view. It is hidden while there are none. */
class TransferList extends WorksteadElement {
  static properties = { folded: { state: true } };

  static styles = css`
    :host {
      flex: none;
    }
    section {
      border-top: 1px solid var(--border-strong);
      background: var(--sunken);
    }
    header {
      justify-content: flex-end;
      padding: var(--space-1) var(--space-4) var(--space-1) var(--space-2);
    }
    header .option {
      flex: 1 1 200px;
      width: auto;
    }
    strong {
      flex: none;
      font-weight: 600;
    }
    ul {
      max-height: 28dvh;
      overflow-y: auto;
      border-top: 1px solid var(--border);
    }
    .divided > li {
      gap: var(--space-2);
      padding-block: 6px;
    }
    .about {
      flex-wrap: wrap;
      gap: 0 var(--space-3);
      overflow-wrap: anywhere;
    }
    progress {
      width: 25%;
    }
  `;

  #count = 0;

  connectedCallback() {
    super.connectedCallback();
    this.listen(transfers, "change", () => this.requestUpdate());
  }

  /** Scrolls past the finished rows to those that were just added. */
  updated() {
    const { length } = transfers.items;
    if (length > this.#count) this.find("[data-pending]")?.scrollIntoView({ block: "nearest" });
    this.#count = length;
  }

  render() {
    const { items } = transfers;
    if (!items.length) return nothing;
    return html`
      <section aria-label=${t("transfers")}>
        <header class="row wrap">
          <button
            class="option"
            aria-expanded=${!this.folded}
            @click=${() => (this.folded = !this.folded)}
          >
            ${icon(this.folded ? "chevron-right" : "chevron-down")}
            <strong>${t("transfers")}</strong>
            <span class="muted small truncate" aria-live="polite">${summary(items)}</span>
          </button>
          ${this.#renderBulkActions(items)}
        </header>
        ${this.folded ? nothing : this.#renderRows(items)}
      </section>
    `;
  }

  #renderBulkActions(items) {
    const button = (label, least, applies, action) => {
      const chosen = items.filter(applies);
      if (chosen.length < least) return nothing;
      const run = () => chosen.forEach(action);
      return html`<button class="button quiet small" @click=${run}>${t(label)}</button>`;
    };
    const retry = (transfer) => transfers.retry(transfer);
    const dismiss = (transfer) => transfers.dismiss(transfer);
    return [
      button("replaceAll", 2, ({ status }) => status === "conflict", retry),
      button("retryAll", 2, ({ canRetry }) => canRetry, retry),
      button("cancelAll", 2, ({ isPending }) => isPending, dismiss),
      button("clear", 1, ({ isPending }) => !isPending, dismiss),
    ];
  }

  #renderRows(items) {
    const unlisted = items.length - MOST_ROWS;
    const rank = ({ status }) => URGENCY.indexOf(status);
    const rows = unlisted > 0 ? items.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_ROWS) : items;
    return html`
      <ul class="list divided">
        ${repeat(rows, (transfer) => transfer, this.#renderRow)}
        ${unlisted > 0 ? html`<li class="muted small">${t("more", { count: unlisted })}</li>` : nothing}
      </ul>
    `;
  }

  #renderRow = (transfer) => {
    const { name, place, direction, status, error, isPending, undo } = transfer;
    return html`
      <li class="row" ?data-pending=${isPending}>
        ${icon(direction)}
        <div class="about grow row">
          <span class="truncate" title=${name}>${name}</span>
          ${place ? html`<a class="small truncate" href=${place.href}>${place.label}</a>` : nothing}
          ${status === "failed" ? html`<span class="muted small">${explain(error)}</span>` : nothing}
        </div>
        ${renderStatus(transfer)}
        ${error ? relinkButton(error, () => transfers.retry(transfer)) : nothing}
        ${this.#renderRemedy(transfer)}
        <button
          class="button quiet square small"
          aria-label=${t(isPending ? "cancel" : undo ? "remove" : "dismiss", { name })}
          @click=${() => transfers.remove(transfer)}
        >
          ${icon("close")}
        </button>
      </li>
    `;
  };

  #renderRemedy(transfer) {
    if (transfer.status !== "conflict" && !transfer.canRetry) return nothing;
    const retry = () => transfers.retry(transfer);
    return html`<button class="button small" @click=${retry}>
      ${t(transfer.canRetry ? "retry" : "replace")}
    </button>`;
  }
}

function renderStatus({ name, direction, status, progress, result }) {
  if (status === "active") return html`<progress aria-label=${name} value=${progress}></progress>`;
  const done = RESULTS.includes(result) ? result : `${direction}ed`;
  return html`<span class="badge ${TONES[status]}">${t(status === "done" ? done : status)}</span>`;
}

function summary(items) {
  const done = items.filter(({ status }) => status === "done").length;
  const stuck = items.filter(({ needsAttention }) => needsAttention).length;
  const progress = t("progress", { done, count: items.length });
  return stuck ? `${progress} · ${t("stuck", { count: stuck })}` : progress;
}

customElements.define("workstead-transfers", TransferList);
