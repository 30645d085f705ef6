import { html, nothing } from "../vendor/lit.js";
import "./dialog.js";
import { WorksteadElement } from "./element.js";
import { rememberFocus } from "./focus.js";
import { errorNotice } from "./states.js";
import { t } from "./strings.js";

class Question extends WorksteadElement {
  static properties = { error: { state: true }, busy: { state: true } };

  async #submit(event) {
    event.preventDefault();
    if (this.busy) return;
    const answer = this.find("input")?.value.trim() ?? true;
    this.busy = true;
    try {
      await this.question.submit?.(answer);
      this.answer = answer;
      this.find("workstead-dialog").close();
    } catch (error) {
      this.error = error;
      this.busy = false;
    }
  }

  render() {
    const { heading, message, label, value = "", action = t("save"), danger } = this.question;
    return html`
      <workstead-dialog heading=${heading} @close=${() => this.emit("close")}>
        <form class="stack" @submit=${this.#submit}>
          ${message ? html`<p class="muted">${message}</p>` : nothing}
          ${label ? html`<label class="field">${label}<input autofocus required pattern=".*\\S.*" maxlength=${this.question.maxLength ?? 255} .value=${value} @focus=${(event) => event.target.select()} /></label>` : nothing}
          ${errorNotice(this.error)}
          <div class="actions">
            <button
              type="button"
              class="button"
              ?autofocus=${!label}
              @click=${() => this.find("workstead-dialog").close()}
            >
              ${t("cancel")}
            </button>
            <button class="button primary ${danger ? "danger" : ""}">${action}</button>
          </div>
        </form>
      </workstead-dialog>
    `;
  }
}

customElements.define("workstead-question", Question);

/**
 * Asks for a line of text: `{ heading, label, value, maxLength, message, action, submit }`. Resolves
 * to it, or to null if dismissed. If `submit(text)` throws, the dialog stays open and shows why.
 */
export function ask(question) {
  const element = Object.assign(document.createElement("workstead-question"), {
    question,
    answer: null,
  });
  const restoreFocus = rememberFocus();
  document.body.append(element);
  return new Promise((resolve) => {
    element.addEventListener("close", () => {
      element.remove();
      restoreFocus();
      resolve(element.answer);
    });
  });
}

/** Asks yes or no: `{ heading, message, action, danger, submit }`. */
export const confirm = async (question) => (await ask(question)) !== null;

export function dismissQuestions() {
  for (const question of document.querySelectorAll("workstead-question")) question.emit("close");
}
