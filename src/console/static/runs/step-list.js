import { WorksteadElement } from "../ui/element.js";
import { PagedList } from "../ui/paged-list.js";
import { css, html, nothing } from "../vendor/lit.js";
import { countsLabel, labelStyles } from "./labels.js";
import { t } from "./strings.js";

/** A span is a part of a run, as the API's `after_step` and `through_step`. This has neither. */
export const WHOLE_RUN = {};

/** A run's steps as a timeline, hidden if it has none. Emits `choose` with a span. */
class StepList extends WorksteadElement {
  static properties = { run: { attribute: false }, chosen: { attribute: false } };

  static styles = [
    labelStyles,
    css`
      :host {
        background: var(--sunken);
      }
      .steps {
        position: sticky;
        top: 0;
        max-height: var(--steps-height, 70vh);
        padding: var(--space-2);
        overflow-y: auto;
      }
      .option {
        position: relative;
        font-size: var(--text-sm);
      }
      .option[aria-pressed="true"] {
        --tone: var(--accent);
        background: var(--accent-soft);
        font-weight: 500;
      }
      .counts {
        gap: 6px;
        font-size: var(--text-xs);
      }
      .number {
        z-index: 1;
        flex: none;
        min-width: 20px;
        padding-inline: 2px;
        border: 1px solid var(--tone, var(--border-strong));
        border-radius: 10px;
        background: var(--surface);
        font-size: 11px;
        line-height: 18px;
        text-align: center;
      }
      li .option::before {
        position: absolute;
        inset: 0 auto 0 17.5px;
        border-left: 1px solid var(--border-strong);
        content: "";
      }
      li:first-child .option::before {
        top: 50%;
      }
      li:last-child .option::before {
        bottom: 50%;
      }
    `,
  ];

  #version;
  #hasAll = false;
  #steps = new PagedList(this, async (cursor) => {
    const page = await this.api.get(`/v1/runs/${this.run.id}/steps`, { limit: 100, cursor });
    this.#hasAll = !page.next_cursor;
    return page;
  });

  willUpdate() {
    if (this.#version !== this.run.version) this.#steps.refresh();
    this.#version = this.run.version;
    this.hidden = !this.#steps.items.length && !this.#steps.error;
  }

  render() {
    return html`
      <div class="steps" role="group" aria-label=${t("steps")}>
        ${this.#renderChoice(WHOLE_RUN, t("wholeRun"))}
        ${this.#steps.render({ items: (steps) => this.#renderSteps(steps), empty: () => nothing })}
      </div>
    `;
  }

  #renderSteps(steps) {
    const hasEnd = this.#hasAll && this.run.status !== "running";
    return html`<ol class="list">
      ${steps.map((step) => this.#renderStep(step))}
      ${hasEnd ? html`<li>${this.#renderChoice({ after_step: steps.at(-1).number }, t("afterLastStep"), "✓")}</li>` : nothing}
    </ol>`;
  }

  #renderStep({ number, label, counts }) {
    const span = { after_step: number - 1, through_step: number };
    return html`<li>
      ${this.#renderChoice(span, label || t("step", { number }), number, counts)}
    </li>`;
  }

  #renderChoice(span, label, mark, counts) {
    return html`
      <button
        class="option"
        aria-pressed=${span.after_step === this.chosen.after_step}
        @click=${() => this.emit("choose", span)}
      >
        ${mark ? html`<span class="number">${mark}</span>` : nothing}
        <span class="grow truncate" title=${label}>${label}</span>
        ${counts ? countsLabel(counts) : nothing}
      </button>
    `;
  }
}

customElements.define("workstead-steps", StepList);
