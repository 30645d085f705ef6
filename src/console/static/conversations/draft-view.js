import { changesRecords } from "../api/paths.js";
import { icon } from "../design/icons.js";
import { chooseFiles, dropTarget } from "../files/choosing.js";
import "../picker/picker.js";
import { unavailableProject } from "../projects/relink.js";
import { transfers } from "../transfers/transfers.js";
import { WorksteadElement } from "../ui/element.js";
import { errorNotice } from "../ui/states.js";
import { css, html } from "../vendor/lit.js";
import { linkTo } from "./actions.js";
import { attachment } from "./attachment.js";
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
    @media (max-width: 760px) {
      .page {
        padding-top: 10vh;
      }
    }
  `;

  #attachments = [];
  /** The reading of the project that the address names, which a start has to wait for. */
  #choosing;

  connectedCallback() {
    super.connectedCallback();
    // A retry that works settles what the error was about.
    this.listen(
      this.api,
      "change",
      ({ detail }) => changesRecords(detail.path) && this.#clearError(),
    );
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    // Away from the draft, tidying the list of transfers must not take a file away.
    for (const transfer of this.#attachments) {
      transfer.undo = null;
      if (transfer.status === "done") transfers.dismiss(transfer);
    }
  }

  firstUpdated() {
    const id = this.route.params.get("project");
    if (!id) return;
    this.#choosing = this.api.get(`/v1/projects/${encodeURIComponent(id)}`).then(
      (project) => (this.#picker.project = project),
      (error) => (this.error = error),
    );
  }

  get #picker() {
    return this.find("workstead-picker");
  }

  /** After a reload or a visit elsewhere, shows the title of a start that had no answer. */
  #showUnconfirmed({ detail: { state } }) {
    if (state === "unconfirmed") this.find("#title").value ||= this.#picker.fields.title ?? "";
  }

  #clearError() {
    this.error = null;
  }

  #attach = async (files) => {
    await this.#choosing;
    for (const file of files) {
      const upload = { ...attachment(this.api, this.#picker, file), group: this };
      this.#attachments.push(transfers.upload(upload));
    }
  };

  async #start(event) {
    event.preventDefault();
    if (this.starting) return;
    Object.assign(this, { starting: true, error: null });
    try {
      await this.#choosing;
      transfers.retryFailed(this);
      await this.#picker.start();
      const uploaded = await transfers.settled(this);
      // This saves a title that was typed during the uploads.
      const conversation = await this.#picker.start();
      if (uploaded && this.isConnected) location.hash = linkTo(conversation);
    } catch (error) {
      // The picker shows this one itself, with the way to mend it.
      if (!unavailableProject(error)) this.error = error;
    }
    this.starting = false;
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
            @input=${({ target }) => this.#picker.retitle(target.value)}
          />
          <workstead-picker
            .api=${this.api}
            @workstead-project-change=${this.#clearError}
            @workstead-state-change=${this.#showUnconfirmed}
          >
            <div class="row" slot="actions">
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
            </div></workstead-picker
          >
        </form>
        ${errorNotice(this.error)}
      </div>
    `;
  }
}

customElements.define("workstead-draft", DraftView);
