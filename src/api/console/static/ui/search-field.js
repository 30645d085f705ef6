import { icon } from "../design/icons.js";
import { css, html } from "../vendor/lit.js";
import { WorksteadElement } from "./element.js";

const PAUSE_MS = 150;

/** Emits `search` with the text once typing pauses. */
class SearchField extends WorksteadElement {
  static properties = { label: {} };

  static styles = css`
    :host {
      position: relative;
    }
    .icon {
      position: absolute;
      top: 9px;
      left: 9px;
      color: var(--muted);
    }
    #text {
      width: 100%;
      padding-left: var(--space-6);
    }
  `;

  #timer;

  async focus() {
    await this.updateComplete;
    this.find("input").focus();
  }

  #type({ target }) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.isConnected && this.emit("search", target.value.trim()),
      PAUSE_MS,
    );
  }

  render() {
    return html`${icon("search")}<input
        id="text"
        maxlength="255"
        autocomplete="off"
        aria-label=${this.label}
        placeholder=${this.label}
        @input=${this.#type}
      />`;
  }
}

customElements.define("ws-search-field", SearchField);
