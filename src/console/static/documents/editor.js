import { icon } from "../design/icons.js";
import { drafts } from "../shell/drafts.js";
import "../ui/difference.js";
import { WorksteadElement } from "../ui/element.js";
import { isSave } from "../ui/gestures.js";
import { confirm } from "../ui/questions.js";
import { errorNotice } from "../ui/states.js";
import { toast } from "../ui/toast.js";
import { css, html, nothing } from "../vendor/lit.js";
import { t } from "./strings.js";

/** A text area ends every line with a line feed alone. */
const asTyped = (text) => text.replace(/\r\n?/g, "\n");

const withLineEndsOf = (model, text) =>
  model.includes("\r\n") && !/(?<!\r)\n/.test(model) ? text.replaceAll("\n", "\r\n") : text;

/**
 * Edits the Markdown of the document `record`, and never overwrites an unseen change. Emits
 * `finish`, with the content that was saved, if any. `obstacle` is a known reason why it cannot be.
 */
class Editor extends WorksteadElement {
  static properties = {
    obstacle: { attribute: false },
    error: { state: true },
    theirs: { state: true },
  };

  static styles = css`
    textarea {
      height: 50vh;
      padding: var(--space-4);
      font: var(--text-sm) / 1.7 var(--mono);
      resize: vertical;
    }
  `;

  #draft;

  connectedCallback() {
    super.connectedCallback();
    const { record, content } = this;
    this.#draft = drafts.get(record.id) ?? { record, content, text: asTyped(content.text) };
  }

  firstUpdated() {
    const area = this.find("textarea");
    area.value = this.#draft.text;
    area.setSelectionRange(0, 0);
    area.focus();
  }

  willUpdate(changed) {
    if (changed.has("obstacle") && !this.obstacle) this.error = null;
  }

  get #isChanged() {
    return this.#draft.text !== asTyped(this.#draft.content.text);
  }

  #type({ target }) {
    this.#draft.text = target.value;
    drafts.set(this.record.id, this.#draft);
    if (this.theirs) this.requestUpdate();
  }

  #press(event) {
    if (isSave(event)) this.#submit(event);
  }

  /** Only the button under a conflict overrides it, so no repeated key can. */
  #submit(event, over = this.#draft.content) {
    event.preventDefault();
    this.once("save", () => this.#save(over));
  }

  async #save(over) {
    if (!this.#isChanged && !this.theirs) {
      toast(t("unchanged"));
      return this.#finish();
    }
    this.error = null;
    try {
      const text = withLineEndsOf(this.#draft.content.text, this.#draft.text);
      const saved = await this.#write(text, over);
      if (saved) this.#keep(saved);
    } catch (error) {
      this.error = error;
      this.emit("refused");
    }
  }

  /** Resolves to what was saved, or to null if it is no longer `over` that would be replaced. */
  async #write(text, over) {
    const { client, record } = this;
    try {
      return await client.edit(record.id, { text, etag: over.etag });
    } catch (error) {
      if (error.code !== "stale_version") throw error;
      const latest = await client.content(record.id);
      // A save whose answer was lost is no conflict.
      if (latest.text === text) return latest;
      // Nor is a rename or a lock. If the lock still holds, the next refusal says so.
      if (latest.text === over.text && latest.etag !== over.etag) return this.#write(text, latest);
      this.theirs = latest;
      return null;
    }
  }

  #keep(saved) {
    this.theirs = null;
    this.#draft.content = saved;
    toast(t(this.#isChanged ? "savedInPart" : "saved"));
    // If this draft was discarded during the save, another may have begun.
    if (!this.#isChanged && drafts.get(this.record.id) === this.#draft) this.#finish(saved);
  }

  async #cancel() {
    const question = { heading: t("discardQuestion"), action: t("discard"), danger: true };
    if (!this.#isChanged || (await confirm(question))) this.#finish();
  }

  #finish(saved) {
    drafts.delete(this.record.id);
    this.emit("finish", saved);
  }

  render() {
    const error = this.obstacle ?? this.error;
    return html`
      <form class="stack" @submit=${this.#submit} @keydown=${this.#press}>
        <textarea aria-label=${t("markdown")} @input=${this.#type}></textarea>
        ${errorNotice(error)}
        ${error ? html`<p class="muted small">${t("draftKept")}</p>` : nothing}
        ${this.theirs ? this.#renderConflict() : this.#renderActions(this.#renderSave())}
      </form>
    `;
  }

  #labelOfSave(label) {
    return t(this.isRunning("save") ? "saving" : label);
  }

  #renderSave() {
    return html`<button class="button primary">${this.#labelOfSave("save")}</button>`;
  }

  #renderActions(save) {
    return html`
      <div class="actions">
        <button type="button" class="button" @click=${this.#cancel}>${t("cancel")}</button>
        ${save}
      </div>
    `;
  }

  #renderConflict() {
    const override = (event) => this.#submit(event, this.theirs);
    return html`
      <p class="notice warning" role="alert">${icon("alert")}${t("changedMeanwhile")}</p>
      <workstead-difference
        .older=${this.theirs.text}
        .newer=${this.#draft.text}
      ></workstead-difference>
      ${this.#renderActions(html`<button type="button" class="button primary" @click=${override}>${this.#labelOfSave("saveAnyway")}</button>`)}
    `;
  }
}

customElements.define("workstead-document-editor", Editor);
