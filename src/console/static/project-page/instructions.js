import { icon } from "../design/icons.js";
import { drafts } from "../shell/drafts.js";
import "../ui/difference.js";
import { WorksteadElement } from "../ui/element.js";
import { isSave } from "../ui/gestures.js";
import { confirm } from "../ui/questions.js";
import { errorNotice } from "../ui/states.js";
import { toast } from "../ui/toast.js";
import { css, html, live, nothing } from "../vendor/lit.js";
import { t } from "./strings.js";

const LONGEST = 32_000;

/** A project's instructions. An edit loses no typing, and overwrites no change that was not seen. */
class Instructions extends WorksteadElement {
  static properties = {
    project: { attribute: false },
    draft: { state: true },
    theirs: { state: true },
    error: { state: true },
  };

  static styles = css`
    .text,
    textarea {
      padding: var(--space-3) var(--space-4);
    }
    .text {
      max-height: 40vh;
      overflow-y: auto;
      overflow-wrap: anywhere;
      white-space: pre-wrap;
    }
    textarea {
      height: 220px;
      resize: vertical;
    }
  `;

  connectedCallback() {
    super.connectedCallback();
    this.draft = drafts.get(this.#key);
  }

  get #key() {
    return `instructions ${this.project.id}`;
  }

  async #edit() {
    const { instructions } = this.project;
    // `base` is the text that the edit began from.
    this.draft = { text: instructions, base: instructions };
    await this.updateComplete;
    this.find("textarea").focus();
  }

  #type({ target }) {
    this.draft.text = target.value;
    this.#keepDraft();
  }

  #keepDraft() {
    if (this.draft.text === this.draft.base) drafts.delete(this.#key);
    else drafts.set(this.#key, this.draft);
    this.requestUpdate();
  }

  #press(event) {
    if (isSave(event)) this.#submit(event);
  }

  #submit(event) {
    event.preventDefault();
    this.#save(this.draft.base);
  }

  /** Writes the draft, if the instructions are still the `seen` ones. */
  #save(seen) {
    return this.once("save", async () => {
      this.error = null;
      if (this.draft.text === this.draft.base && this.theirs === undefined) return this.#finish();
      await this.#write(this.draft.text, seen).catch((error) => (this.error = error));
    });
  }

  async #write(text, seen) {
    const length = [...text].length;
    if (length > LONGEST) throw new Error(t("tooLong", { length, limit: LONGEST }));
    const path = `/v1/projects/${this.project.id}`;
    // A rename or a relink raises the version too, and is no conflict. Nor is a lost answer.
    let project = await this.api.get(path);
    if (project.instructions !== text) {
      if (project.instructions !== seen) return (this.theirs = project.instructions);
      const headers = { "If-Match": `"${project.version}"` };
      try {
        project = await this.api.patch(path, { instructions: text }, { headers });
      } catch (error) {
        if (error.code !== "stale_version") throw error;
        return this.#write(text, seen);
      }
    }
    this.#saved(project, text);
  }

  /** What was typed during the save stays in the editor. */
  #saved(project, text) {
    Object.assign(this, { project, theirs: undefined });
    this.draft.base = project.instructions;
    if (this.draft.text !== text) return this.#keepDraft();
    this.#finish();
    toast(t("saved"));
  }

  async #cancel() {
    const question = { heading: t("discardQuestion"), action: t("discard"), danger: true };
    if (!drafts.has(this.#key) || (await confirm(question))) this.#finish();
  }

  async #finish() {
    drafts.delete(this.#key);
    Object.assign(this, { draft: undefined, theirs: undefined, error: null });
    await this.updateComplete;
    this.find("#edit")?.focus();
  }

  render() {
    const edit = html`<button
      id="edit"
      class="button small"
      aria-label=${t("editInstructions")}
      @click=${this.#edit}
    >
      ${icon("edit")}${t("edit")}
    </button>`;
    return html`
      <section class="stack tight" aria-labelledby="heading">
        <div class="row">
          <h2 id="heading" class="grow">${t("instructions")}</h2>
          ${this.draft || this.project.status === "deleted" ? nothing : edit}
        </div>
        ${this.draft ? this.#renderEditor() : this.#renderText(this.project.instructions)}
      </section>
    `;
  }

  #renderText(text) {
    if (!text) return html`<p class="card text muted">${t("noInstructions")}</p>`;
    return html`<p class="card text" tabindex="0">${text}</p>`;
  }

  #renderEditor() {
    const busy = this.isRunning("save");
    return html`
      <form class="stack tight" @submit=${this.#submit} @keydown=${this.#press}>
        <textarea
          aria-labelledby="heading"
          .value=${live(this.draft.text)}
          @input=${this.#type}
        ></textarea>
        ${errorNotice(this.error)}
        <div class="actions">
          <button type="button" class="button" ?disabled=${busy} @click=${this.#cancel}>
            ${t("cancel")}
          </button>
          <button class="button primary" aria-busy=${busy}>${t("save")}</button>
        </div>
        ${this.theirs === undefined ? nothing : this.#renderConflict()}
      </form>
    `;
  }

  /** Overwriting has a button of its own, so that no repeat of Save can do it. */
  #renderConflict() {
    return html`
      <p class="notice warning" role="alert">${icon("alert")}${t("changedMeanwhile")}</p>
      <workstead-difference .older=${this.theirs} .newer=${this.draft.text}></workstead-difference>
      <div class="actions">
        <button type="button" class="button danger" @click=${() => this.#save(this.theirs)}>
          ${t("overwrite")}
        </button>
      </div>
    `;
  }
}

customElements.define("workstead-instructions", Instructions);
