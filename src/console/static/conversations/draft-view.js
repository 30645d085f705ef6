import { changesRecords } from "../api/paths.js";
import { icon } from "../design/icons.js";
import { chooseFiles, dropTarget } from "../files/choosing.js";
import "../picker/picker.js";
import { unavailableNotice } from "../projects/unavailable.js";
import { transfers } from "../transfers/transfers.js";
import { WorksteadElement } from "../ui/element.js";
import { errorNotice } from "../ui/states.js";
import { css, html } from "../vendor/lit.js";
import { linkTo } from "./actions.js";
import { t } from "./strings.js";

class DraftView extends WorksteadElement {
  static properties = { starting: { state: true }, error: { state: true } };

  static styles = css`
    .page {
      max-width: 720px;
      padding-top: 18vh;
    }
    header {
      text-align: center;
      text-wrap: balance;
    }
    h1 {
      font-size: var(--text-2xl);
    }
    form.card {
      padding: var(--space-3);
      border-color: var(--border-strong);
      box-shadow: 0 4px 24px #0000000d;
    }
    form:has(#title:focus-visible) {
      outline: 2px solid var(--accent);
      outline-offset: -1px;
    }
    #title {
      height: 56px;
      padding-inline: var(--space-2);
      border: 0;
      outline: 0;
      background: none;
      font-size: var(--text-lg);
    }
    workstead-picker {
      flex: 1;
    }
    @media (max-width: 760px) {
      .page {
        padding-top: 10vh;
      }
    }
  `;

  #retitled;

  connectedCallback() {
    super.connectedCallback();
    // Relinking the project, or a retry that works, settles what the error was about.
    this.listen(
      this.api,
      "change",
      ({ detail }) => changesRecords(detail.path) && this.#clearError(),
    );
  }

  get #picker() {
    return this.find("workstead-picker");
  }

  get #fields() {
    return { title: this.find("#title").value.trim() || null };
  }

  #clearError() {
    this.error = null;
  }

  #attach = (files) => {
    for (const file of files) {
      const send = ({ replace, ...options }) =>
        this.#picker.attach(file, { ...options, overwrite: replace, fields: this.#fields });
      transfers.upload({ name: file.name, group: this, send });
    }
  };

  async #start(event) {
    event.preventDefault();
    if (this.starting) return;
    Object.assign(this, { starting: true, error: null });
    try {
      transfers.retryFailed(this);
      const conversation = await this.#picker.start(this.#fields);
      await this.#keepTitle(conversation);
      const uploaded = await transfers.settled(this);
      await this.#keepTitle(conversation);
      if (uploaded && this.isConnected) location.hash = linkTo(conversation);
    } catch (error) {
      this.error = error;
    }
    this.starting = false;
  }

  /** An attachment or a lost answer can have created the conversation before the title was final. */
  async #keepTitle(conversation) {
    const { id, title } = this.#retitled ?? conversation;
    if (this.#fields.title === title) return;
    this.#retitled = await this.api.patch(`/v1/conversations/${id}`, this.#fields);
  }

  render() {
    const drop = dropTarget(this.#attach);
    return html`
      <div class="page">
        <header class="stack tight">
          <h1>${t("draftHeading")}</h1>
          <p class="muted">${t("draftHint")}</p>
        </header>
        <form
          class="card stack tight"
          @submit=${this.#start}
          @dragover=${drop}
          @dragleave=${drop}
          @drop=${drop}
        >
          <input
            id="title"
            maxlength="255"
            autocomplete="off"
            aria-label=${t("title")}
            placeholder=${t("titlePlaceholder")}
          />
          <div class="row">
            <workstead-picker
              .api=${this.api}
              @workstead-project-change=${this.#clearError}
            ></workstead-picker>
            <button
              type="button"
              class="button quiet square"
              aria-label=${t("attach")}
              title=${t("attach")}
              @click=${() => chooseFiles(this.#attach)}
            >
              ${icon("attach")}
            </button>
            <button class="button primary" aria-busy=${Boolean(this.starting)}>
              ${this.starting ? html`<span class="spinner"></span>` : ""}${t("start")}
            </button>
          </div>
        </form>
        ${this.#renderError()}
      </div>
    `;
  }

  #renderError() {
    if (this.error?.code !== "workdir_unavailable") return errorNotice(this.error);
    return unavailableNotice(this.api, { ...this.error, id: this.error.project_id });
  }
}

customElements.define("workstead-draft", DraftView);
