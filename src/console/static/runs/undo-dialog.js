import { icon } from "../design/icons.js";
import { formatCount } from "../i18n/format.js";
import "../ui/dialog.js";
import { WorksteadElement } from "../ui/element.js";
import { errorNotice, loadingState } from "../ui/states.js";
import { css, html, nothing } from "../vendor/lit.js";
import { isUndo, labelStyles, nameOf } from "./labels.js";
import { t } from "./strings.js";
import { changeGroup, conflictGroup, groupStyles, notKeptGroup } from "./undo-groups.js";
import { Undo } from "./undo.js";

/** Previews the undo of a `selection` of a `run`, and carries it out. Emits `undone` and `close`. */
class UndoDialog extends WorksteadElement {
  static properties = {
    run: { attribute: false },
    preview: { state: true },
    result: { state: true },
    error: { state: true },
    busy: { state: true },
    isOutdated: { state: true },
  };

  static styles = [
    labelStyles,
    groupStyles,
    css`
      :host {
        display: contents;
      }
      workstead-dialog {
        --dialog-width: 580px;
      }
      p {
        overflow-wrap: anywhere;
      }
      .choice {
        padding: var(--space-2) var(--space-3);
        border: 1px solid var(--border);
        border-radius: var(--radius);
      }
      .choice:has(:checked) {
        border-color: var(--accent);
        background: var(--accent-soft);
      }
      .choice .small {
        display: block;
      }
    `,
  ];

  #undo;

  connectedCallback() {
    super.connectedCallback();
    const post = (body) => this.api.post(`/v1/runs/${this.run.id}/undo`, body);
    this.#undo ??= new Undo(post, this.selection);
    this.#attempt(() => this.#look());
  }

  willUpdate(changed) {
    // The run that was in the way may have ended.
    if (changed.has("run") && this.error?.code === "run_in_progress")
      this.#attempt(() => this.#look());
  }

  async #attempt(work) {
    if (this.busy) return;
    Object.assign(this, { busy: true, error: null, isOutdated: false });
    await work().catch((error) => (this.error = error));
    this.busy = false;
  }

  async #look() {
    this.preview = await this.#undo.preview();
  }

  async #finishRun(id) {
    this.preview = null;
    await this.api.post(`/v1/runs/${id}/finish`);
    await this.#look();
  }

  async #carryOut() {
    const result = await this.#undo.carryOut(this.preview);
    if (!result) {
      await this.#look();
      this.isOutdated = true;
      return;
    }
    this.emit("undone", result);
    const { conflicts, not_kept } = this.preview[this.#undo.choice];
    const foreseen = new Set([...conflicts.map(({ path }) => path), ...not_kept]);
    if (result.skipped.every(({ path }) => foreseen.has(path))) this.#close();
    else this.result = result;
  }

  #choose(choice) {
    this.#undo.choice = choice;
    this.requestUpdate();
  }

  #close() {
    this.find("workstead-dialog").close();
  }

  get #action() {
    return isUndo(this.run) ? "redo" : "undo";
  }

  render() {
    const { after_step, paths } = this.selection;
    const heading = after_step
      ? t("askAfter", { number: after_step })
      : t(`${this.#action}${paths ? "AskChosen" : "Ask"}`);
    return html`
      <workstead-dialog heading=${heading} @close=${() => this.emit("close")}>
        <div class="stack">${this.#renderStage()}</div>
      </workstead-dialog>
    `;
  }

  #renderStage() {
    if (this.result)
      return [conflictGroup(t("skipped"), this.result.skipped), this.#renderActions()];
    if (this.error?.code === "run_in_progress") return this.#renderInProgress(this.error.run_id);
    if (this.preview) return this.#renderPreview(this.preview);
    if (!this.error) return loadingState();
    return [errorNotice(this.error), this.#renderActions(t("retry"), () => this.#look())];
  }

  #renderInProgress(id) {
    return html`
      <p class="notice warning" role="alert">
        ${icon("alert")}${t(id === this.run.id ? "stillRunning" : "otherRunning")}
      </p>
      <p class="muted">${t("finishHint")}</p>
      ${this.#renderActions(t("finish"), () => this.#finishRun(id))}
    `;
  }

  #renderPreview(preview) {
    const { choice, isUnconfirmed } = this.#undo;
    const { changes, conflicts, not_kept } = preview[choice];
    const label = isUnconfirmed
      ? t("retry")
      : t(`${this.#action}Count`, { count: formatCount(changes.length) });
    const left = new Set(conflicts.map(({ path }) => path));
    const fate = ({ path }) => (left.has(path) ? "willSkip" : "willOverwrite");
    return html`
      <p class="muted">${t(`${this.#action}Hint`, { name: nameOf(this.run) })}</p>
      ${this.isOutdated ? html`<p class="notice warning" role="alert">${icon("alert")}${t("outdated")}</p>` : nothing}
      ${changes.length ? changeGroup(changes) : html`<p class="notice">${t("nothingToDo")}</p>`}
      ${conflictGroup(t("conflicts"), preview.skip.conflicts, fate)}
      ${preview.overwrite ? this.#renderChoices() : nothing} ${notKeptGroup(not_kept)}
      ${errorNotice(this.error)}
      ${isUnconfirmed && !this.busy ? html`<p class="muted">${t("unconfirmed")}</p>` : nothing}
      ${this.#renderActions(changes.length && label, () => this.#carryOut())}
    `;
  }

  #renderChoices() {
    const option = (choice) => html`
      <label class="choice row">
        <input
          type="radio"
          name="choice"
          .checked=${choice === this.#undo.choice}
          ?disabled=${this.busy || this.#undo.isUnconfirmed}
          @change=${() => this.#choose(choice)}
        />
        <span>${t(choice)}<span class="small muted">${t(`${choice}Hint`)}</span></span>
      </label>
    `;
    return html`<div class="stack tight" role="radiogroup" aria-label=${t("conflicts")}>
      ${["skip", "overwrite"].map(option)}
    </div>`;
  }

  #renderActions(label, work) {
    const primary = html`
      <button
        class="button primary"
        aria-disabled=${Boolean(this.busy)}
        @click=${() => this.#attempt(work)}
      >
        ${this.busy ? html`<span class="spinner"></span>` : nothing}${label}
      </button>
    `;
    return html`
      <div class="actions">
        <button class="button" @click=${this.#close}>
          ${t(label && !this.busy ? "cancel" : "close")}
        </button>
        ${label ? primary : nothing}
      </div>
    `;
  }
}

customElements.define("workstead-undo-dialog", UndoDialog);
