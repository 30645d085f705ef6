import { icon } from "../design/icons.js";
import { formatCount, formatTime } from "../i18n/format.js";
import { WorksteadElement } from "../ui/element.js";
import { css, html, keyed, nothing } from "../vendor/lit.js";
import "./change-list.js";
import { countsLabel, isUndo, labelStyles, titleOf, total } from "./labels.js";
import { WHOLE_RUN } from "./step-list.js";
import { t } from "./strings.js";
import "./undo-dialog.js";

/** One run: a summary that opens on its steps and changes, and the ways to undo it. */
class RunCard extends WorksteadElement {
  static properties = {
    api: { attribute: false },
    run: { attribute: false },
    open: { state: true },
    span: { state: true },
    undoing: { state: true },
    latestUndo: { state: true },
  };

  static styles = [
    labelStyles,
    css`
      :host {
        container-type: inline-size;
      }
      .card {
        overflow: clip;
      }
      header {
        gap: var(--space-3);
        padding: var(--space-3) var(--space-4) var(--space-3) var(--space-3);
      }
      header > .grow {
        flex-basis: 220px;
      }
      .summary {
        gap: var(--space-3);
        margin-left: auto;
      }
      .notice {
        padding-block: var(--space-2);
        border-radius: 0;
      }
      strong {
        font-weight: 600;
        overflow-wrap: anywhere;
      }
      .facts {
        row-gap: 2px;
      }
      .badge .spinner {
        width: 10px;
        height: 10px;
        border-color: transparent currentColor currentColor;
      }
      .body {
        display: flex;
        border-top: 1px solid var(--border);
      }
      workstead-steps {
        flex: none;
        width: 232px;
        border-right: 1px solid var(--border);
      }
      @container (max-width: 640px) {
        .body {
          display: block;
        }
        workstead-steps {
          --steps-height: 190px;
          width: auto;
          border-right: 0;
          border-bottom: 1px solid var(--border);
        }
      }
    `,
  ];

  constructor() {
    super();
    this.span = WHOLE_RUN;
  }

  willUpdate() {
    this.open ??= this.startsOpen;
  }

  #toggle() {
    this.open = !this.open;
    if (this.open) this.#announce("run-open", { run_id: this.run.id });
  }

  #noteUndo({ detail: undo }) {
    const { origin, undos } = this.undoing.run;
    this.latestUndo = { ...undo, origin, undos: undos + 1 };
    this.find("workstead-change-list")?.clearSelection();
    this.#announce("undo", { run: undo });
  }

  #announce(name, detail) {
    this.emit(`workstead-${name}`, detail, { bubbles: true, composed: true });
  }

  render() {
    const { run } = this;
    return html`
      <section class="card" aria-label=${titleOf(run)}>
        <header class="row wrap">
          <button class="row grow" aria-expanded=${Boolean(this.open)} @click=${this.#toggle}>
            <span class="chevron">${icon("chevron-down")}</span>
            <span class="grow">
              <strong>${titleOf(run)}</strong>
              <span class="facts row wrap small muted">${this.#renderFacts(run)}</span>
            </span>
          </button>
          <div class="summary row">
            ${countsLabel(run.counts)} ${this.linksConversation ? conversationLink(run) : nothing}
            ${total(run.counts) || run.status === "running" ? this.#renderUndo(run) : nothing}
          </div>
        </header>
        <div role="status">${this.latestUndo ? this.#renderOutcome(this.latestUndo) : nothing}</div>
        ${this.open ? this.#renderBody(run) : nothing}
      </section>
      ${this.undoing ? this.#renderDialog(this.undoing) : nothing}
    `;
  }

  #renderFacts({ status, started_at, parent_id, overlapped_by, counts }) {
    const badge = (tone, ...content) => html`<span class="badge ${tone}">${content}</span>`;
    return [
      html`<time datetime=${started_at}>${formatTime(started_at)}</time>`,
      status === "running"
        ? badge("accent", html`<span class="spinner"></span>`, t("running"))
        : nothing,
      status === "expired" ? badge("warning", t("expired")) : nothing,
      status !== "running" && !total(counts) ? badge("", t("noChanges")) : nothing,
      parent_id ? badge("", t("subagent")) : nothing,
      overlapped_by.length ? badge("warning", t("overlapped")) : nothing,
      counts.not_kept
        ? badge("", t("countNotKept", { count: formatCount(counts.not_kept) }))
        : nothing,
    ];
  }

  #renderUndo(run) {
    const action = isUndo(run) ? "redo" : "undo";
    return html`<button
      class="button small"
      @click=${() => (this.undoing = { run, selection: {} })}
    >
      ${icon(action)}${t(action)}
    </button>`;
  }

  #renderOutcome(undo) {
    const count = formatCount(total(undo.counts));
    return html`<div class="notice success">
      ${icon("check")}
      <p class="grow">${t(isUndo(undo) ? "undone" : "redone", { count })}</p>
      ${this.#renderUndo(undo)}
    </div>`;
  }

  #renderBody(run) {
    const changes = html`<workstead-change-list
      class="grow"
      .api=${this.api}
      .run=${run}
      .span=${this.span}
      @undo=${({ detail }) => (this.undoing = { run, selection: detail })}
    ></workstead-change-list>`;
    return html`
      <div class="body">
        <workstead-steps
          .api=${this.api}
          .run=${run}
          .chosen=${this.span}
          @choose=${({ detail }) => (this.span = detail)}
        ></workstead-steps>
        ${keyed(this.span.after_step, changes)}
      </div>
    `;
  }

  #renderDialog({ run, selection }) {
    return html`<workstead-undo-dialog
      .api=${this.api}
      .run=${run.id === this.run.id ? this.run : run}
      .selection=${selection}
      @undone=${this.#noteUndo}
      @close=${() => (this.undoing = null)}
    ></workstead-undo-dialog>`;
  }
}

const conversationLink = ({ conversation_id }) =>
  conversation_id
    ? html`<a
        class="button quiet square small"
        href="#/conversations/${conversation_id}"
        aria-label=${t("conversation")}
        title=${t("conversation")}
        >${icon("chat")}</a
      >`
    : nothing;

customElements.define("workstead-run", RunCard);
