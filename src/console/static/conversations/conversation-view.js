import { followChanges } from "../api/changes.js";
import { changesRecords, conversationFiles } from "../api/paths.js";
import { icon } from "../design/icons.js";
import "../files/file-browser.js";
import { FileStore } from "../files/file-store.js";
import { formatTime } from "../i18n/format.js";
import { promoteButton } from "../projects/actions.js";
import { projectLabel } from "../projects/project-label.js";
import { isUnavailable, unavailableNotice } from "../projects/unavailable.js";
import "../runs/run-list.js";
import { t as runWords } from "../runs/strings.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import { css, html, nothing } from "../vendor/lit.js";
import { comeback, conversationMenu, titleOf } from "./actions.js";
import { t } from "./strings.js";

class ConversationView extends WorksteadElement {
  static styles = css`
    header {
      padding-bottom: var(--space-4);
      border-bottom: 1px solid var(--border);
    }
    .facts {
      column-gap: var(--space-5);
    }
  `;

  #store;
  #loaded = new Loaded(this, () => this.#read());

  connectedCallback() {
    super.connectedCallback();
    this.#store = new FileStore(this.api, conversationFiles(this.route.id));
    followChanges(this, this.api, changesRecords, () => this.#loaded.refresh());
    this.#loaded.load();
  }

  async #read() {
    const conversation = await this.api.get(`/v1/conversations/${this.route.id}`);
    return { conversation, project: await this.api.get(`/v1/projects/${conversation.project_id}`) };
  }

  render() {
    return this.#loaded.render((loaded) => this.#renderPage(loaded));
  }

  #renderPage({ conversation, project }) {
    const deleted = conversation.status === "deleted";
    return html`
      <div class="page">
        <header class="stack tight">
          <div class="row">
            <h1 class="grow">${titleOf(conversation)}</h1>
            ${conversation.pinned ? html`<span class="badge accent">${icon("pin")}${t("pinned")}</span>` : nothing}
            ${deleted ? nothing : conversationMenu(this.api, conversation)}
          </div>
          <div class="facts row wrap">
            ${projectLabel(project, { link: true })}
            ${deleted ? nothing : promoteButton(this.api, project, conversation.title)}
            <p class="row muted">
              ${icon("history")}${t("started", { time: formatTime(conversation.created_at) })}
            </p>
          </div>
        </header>
        ${conversation.status === "active" ? nothing : this.#renderPutAway(conversation)}
        <section class="stack">
          <h2>${runWords("runs")}</h2>
          <workstead-runs .api=${this.api} .conversationId=${conversation.id}></workstead-runs>
        </section>
        ${deleted ? nothing : this.#renderFiles(project)}
      </div>
    `;
  }

  #renderPutAway(conversation) {
    const { label, run } = comeback(this.api, conversation);
    const deletion = conversation.project.status === "deleted" ? "projectIsDeleted" : "isDeleted";
    const archived = conversation.status === "archived";
    return html`
      <div class="notice">
        ${icon(archived ? "archive" : "trash")}
        <p class="grow">${t(archived ? "isArchived" : deletion)}</p>
        <button class="button small" @click=${run}>${label}</button>
      </div>
    `;
  }

  #renderFiles(project) {
    if (isUnavailable(project)) return unavailableNotice(this.api, project);
    return html`<workstead-file-browser .store=${this.#store} .uploadLabel=${t("attach")}
      ><h2>${t("files")}</h2></workstead-file-browser
    >`;
  }
}

customElements.define("workstead-conversation", ConversationView);
