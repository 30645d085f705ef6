import { followChanges } from "../api/changes.js";
import { changesRecords, WORKSPACE } from "../api/paths.js";
import { icon } from "../design/icons.js";
import "../files/file-browser.js";
import { FileStore } from "../files/file-store.js";
import { formatTime } from "../i18n/format.js";
import { projectActions, promoteButton, restoreProject } from "../projects/actions.js";
import { isAutomatic, projectName } from "../projects/project-label.js";
import { isUnavailable, unavailableNotice } from "../projects/unavailable.js";
import "../runs/run-list.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import "../ui/menu.js";
import { css, html, keyed, nothing } from "../vendor/lit.js";
import "./instructions.js";
import "./project-conversations.js";
import "./project-documents.js";
import { t } from "./strings.js";

class ProjectView extends WorksteadElement {
  static styles = css`
    header {
      padding-bottom: var(--space-5);
      border-bottom: 1px solid var(--border);
    }
    h1.grow {
      flex-basis: 200px;
    }
    code {
      overflow-wrap: anywhere;
    }
    .notice .grow {
      flex-basis: 180px;
    }
    .columns {
      display: grid;
      grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr));
      gap: var(--space-5);
    }
  `;

  #store;
  #project = new Loaded(this, () => this.#read());

  connectedCallback() {
    super.connectedCallback();
    followChanges(this, this.api, changesRecords, () => this.#project.refresh());
    // A directory changes with no event, usually while the console is in the background.
    this.listen(window, "focus", () => this.#project.refresh());
    this.#project.load();
  }

  /** If a later read gets no answer, the page stays: someone may be typing in it. */
  async #read() {
    try {
      return await this.api.get(`/v1/projects/${this.route.id}`);
    } catch (error) {
      if (error.isRefusal || !this.#project.value) throw error;
      return this.#project.value;
    }
  }

  render() {
    return this.#project.render((project) => this.#renderPage(project));
  }

  #renderPage(project) {
    const { api } = this;
    return html`
      <div class="page">
        <header class="stack tight">
          <div class="row wrap">
            <h1 class="grow">${projectName(project)}</h1>
            ${this.#renderActions(project)}
          </div>
          <p class="row muted">${icon("folder")}<code>${project.workdir_path}</code></p>
          <p class="row muted">
            ${icon("history")}${t("created", { time: formatTime(project.created_at) })}
          </p>
        </header>
        ${project.status === "deleted" ? this.#renderDeleted(project) : unavailableNotice(api, project)}
        ${isAutomatic(project) ? this.#renderAutomatic(project) : html`<workstead-instructions .api=${api} .project=${project}></workstead-instructions>`}
        ${project.status === "deleted" ? nothing : this.#renderContents(project)}
      </div>
    `;
  }

  #renderActions(project) {
    if (project.status === "deleted") return nothing;
    const start = html`<a class="button" href="#/new?project=${project.id}"
      >${icon("plus")}${t("startHere")}</a
    >`;
    return html`
      <div class="row">
        ${isAutomatic(project) ? nothing : start}
        <workstead-menu
          label=${t("actions", { name: projectName(project) })}
          .actions=${projectActions(this.api, project)}
        ></workstead-menu>
      </div>
    `;
  }

  #renderDeleted(project) {
    return html`
      <div class="notice">
        ${icon("trash")}
        <p class="grow">${t("isDeleted")}</p>
        <button class="button small" @click=${() => restoreProject(this.api, project)}>
          ${t("restore")}
        </button>
      </div>
    `;
  }

  #renderAutomatic(project) {
    return html`
      <div class="notice wrap">
        ${icon("spark")}
        <p class="grow">${t("isAutomatic")}</p>
        ${promoteButton(this.api, project)}
      </div>
    `;
  }

  #renderContents(project) {
    const { api } = this;
    return html`
      <div class="columns">
        <workstead-project-conversations
          .api=${api}
          .project=${project}
        ></workstead-project-conversations>
        <workstead-project-documents
          .api=${api}
          .projectId=${project.id}
        ></workstead-project-documents>
      </div>
      <section class="stack tight">
        <h2>${t("runs")}</h2>
        <workstead-runs .api=${api} .projectId=${project.id}></workstead-runs>
      </section>
      ${isUnavailable(project) ? nothing : this.#renderDirectory(project)}
    `;
  }

  #renderDirectory({ workdir_path: top }) {
    if (this.#store?.top !== top)
      this.#store = new FileStore(this.api, WORKSPACE, { top, includeUnbound: true });
    const browser = html`<workstead-file-browser .store=${this.#store}
      ><h2>${t("directory")}</h2></workstead-file-browser
    >`;
    return keyed(this.#store, browser);
  }
}

customElements.define("workstead-project", ProjectView);
