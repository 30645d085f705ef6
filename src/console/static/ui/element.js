import { controls } from "../design/controls.js";
import { foundation } from "../design/foundation.js";
import { tokens } from "../design/tokens.js";
import { languageChanges } from "../i18n/language.js";
import { LitElement } from "../vendor/lit.js";
import { rememberFocus } from "./focus.js";
import "./gestures.js";

/**
 * Adds the shared styles to an element's own, renders again when the language changes, and keeps
 * the focus nearby when a render takes away what had it.
 */
export class WorksteadElement extends LitElement {
  #connection;
  #running = new Map();

  static finalizeStyles(styles = []) {
    return super.finalizeStyles([tokens, foundation, controls, styles]);
  }

  connectedCallback() {
    // First, so that controllers can listen too.
    this.#connection = new AbortController();
    super.connectedCallback();
    this.listen(languageChanges, "change", () => this.requestUpdate());
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#connection.abort();
  }

  update(changed) {
    const restoreFocus = this.renderRoot.activeElement && rememberFocus();
    super.update(changed);
    restoreFocus?.();
  }

  /** A signal that aborts when the element leaves the page. */
  get connection() {
    return this.#connection.signal;
  }

  /** Runs `action`, unless one with this `key` is under way. Either way, gives that one's result. */
  once(key, action) {
    if (!this.#running.has(key)) {
      const result = (async () => action())().finally(() => {
        this.#running.delete(key);
        this.requestUpdate();
      });
      this.#running.set(key, result);
      this.requestUpdate();
    }
    return this.#running.get(key);
  }

  isRunning(key) {
    return this.#running.has(key);
  }

  /** Listens until the element leaves the page. */
  listen(target, type, listener) {
    target.addEventListener(type, listener, { signal: this.connection });
  }

  emit(type, detail, options) {
    this.dispatchEvent(new CustomEvent(type, { detail, ...options }));
  }

  find(selector) {
    return this.renderRoot.querySelector(selector);
  }
}
