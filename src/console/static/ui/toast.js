import { icon } from "../design/icons.js";
import { explain } from "../i18n/problems.js";
import { relinkAction } from "../projects/relink.js";
import { css, html, nothing } from "../vendor/lit.js";
import { WorksteadElement } from "./element.js";
import { t } from "./strings.js";

const SHOWN_MS = 8000;

class Toast extends WorksteadElement {
  static properties = { notice: { state: true } };

  static styles = css`
    :host {
      position: fixed;
      z-index: 10;
      inset: auto var(--space-4) var(--space-5);
      width: fit-content;
      margin-inline: auto;
    }
    .card {
      padding: var(--space-2) var(--space-2) var(--space-2) var(--space-4);
      box-shadow: var(--shadow);
      overflow-wrap: anywhere;
    }
    .card > .icon {
      color: var(--tone);
    }
  `;

  #timer;

  show(notice) {
    this.notice = notice;
    this.emit("toast", null, { bubbles: true });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.hide, SHOWN_MS);
  }

  hide = () => (this.notice = null);

  async #act() {
    const { run } = this.notice.action;
    this.hide();
    try {
      await run();
    } catch (error) {
      toastError(error);
    }
  }

  render() {
    return html`<div role="status">
      ${this.notice ? this.#renderNotice(this.notice) : nothing}
    </div>`;
  }

  #renderNotice({ message, action, failed }) {
    return html`
      <div class="card row ${failed ? "danger" : "success"}">
        ${icon(failed ? "alert" : "check")}<span>${message}</span>
        ${action ? html`<button class="button small" @click=${this.#act}>${action.label}</button>` : nothing}
        <button class="button quiet square small" aria-label=${t("close")} @click=${this.hide}>
          ${icon("close")}
        </button>
      </div>
    `;
  }
}

customElements.define("workstead-toast", Toast);

// Screen readers announce only changes to a live region that was already there.
const region = document.body.appendChild(new Toast());

/** `action` is an optional `{ label, run }`, such as an undo. */
export const toast = (message, action) => region.show({ message, action });

/** A download that signing out cut short is no failure to report. */
export function toastError(error) {
  if (error.name !== "AbortError")
    region.show({ message: explain(error), action: relinkAction(error), failed: true });
}

export const dismissToast = () => region.hide();
