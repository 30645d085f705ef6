import { icon } from "../design/icons.js";
import { css, html } from "../vendor/lit.js";
import { WorksteadElement } from "./element.js";
import { t } from "./strings.js";

/** A modal that is open for as long as it is rendered. Emits `close`; `wide` makes it larger. */
class Dialog extends WorksteadElement {
  static properties = { heading: {} };

  static styles = css`
    :host {
      display: contents;
    }
    dialog {
      width: var(--dialog-width, 480px);
      max-width: calc(100vw - var(--space-5));
      padding: var(--space-5);
      border: 1px solid var(--border);
      border-radius: var(--radius-lg);
      background: var(--surface);
      box-shadow: var(--shadow);
      color: inherit;
    }
    :host([wide]) dialog {
      width: 860px;
    }
    header {
      margin: calc(-1 * var(--space-1)) 0 var(--space-4);
    }
    @media (max-width: 760px) {
      dialog {
        padding: var(--space-4);
      }
    }
  `;

  firstUpdated() {
    this.find("dialog").showModal();
    this.querySelector("[autofocus]")?.focus();
  }

  /** Prefer this to removing the element: it gives the focus back. */
  close() {
    this.find("dialog").close();
  }

  render() {
    return html`
      <dialog aria-labelledby="heading" @close=${() => this.emit("close")}>
        <header class="row">
          <h2 id="heading" class="grow">${this.heading}</h2>
          <button class="button quiet square small" aria-label=${t("close")} @click=${this.close}>
            ${icon("close")}
          </button>
        </header>
        <slot></slot>
      </dialog>
    `;
  }
}

customElements.define("workstead-dialog", Dialog);
