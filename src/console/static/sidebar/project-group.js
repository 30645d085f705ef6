import { icon } from "../design/icons.js";
import { projectActions } from "../projects/actions.js";
import { unavailableNotice } from "../projects/unavailable.js";
import { currentRoute } from "../shell/routes.js";
import { WorksteadElement } from "../ui/element.js";
import "../ui/menu.js";
import { css, html, nothing } from "../vendor/lit.js";
import "./conversation-list.js";
import { t } from "./strings.js";
import { sidebarStyles } from "./styles.js";

/** A project with its conversations. Without a `project`, it holds those of automatic ones. */
class ProjectGroup extends WorksteadElement {
  static properties = {
    project: { attribute: false },
    distinction: { attribute: false },
    open: { state: true },
    inspected: { state: true },
  };

  static styles = [
    sidebarStyles,
    css`
      .option {
        font-weight: 500;
      }
      .toggle .icon {
        width: 12px;
      }
      .option .small {
        display: block;
        font-weight: 400;
      }
      workstead-conversation-list {
        margin: 0 0 var(--space-1) 15px;
        padding-left: var(--space-2);
        border-left: 1px solid var(--border);
      }
      .notice {
        gap: var(--space-2);
        margin-block: 2px var(--space-1);
        padding: var(--space-1) var(--space-1) var(--space-1) var(--space-2);
        font-size: var(--text-xs);
      }
    `,
  ];

  connectedCallback() {
    super.connectedCallback();
    // Directories change outside the console, usually while it is in the background.
    this.listen(window, "focus", () => this.#inspect());
    this.listen(window, "hashchange", () => this.requestUpdate());
  }

  willUpdate(changed) {
    // Decided once, so that a group does not open or close as the list's order changes.
    if (this.opensAtFirst && this.project?.conversation_count !== 0) this.open ??= true;
    if (changed.has("project") && changed.get("project")?.version !== this.project.version)
      this.#inspect();
  }

  /** Only a single project's answer says whether its directory is there. */
  async #inspect() {
    if (!this.project) return;
    const inspected = await this.api.get(`/v1/projects/${this.project.id}`).catch(() => null);
    if (inspected?.version >= this.project.version) this.inspected = inspected;
  }

  render() {
    const { api, project, open } = this;
    return html`
      <div class="item">
        ${project ? this.#renderLink(project) : html`<span class="option">${icon("spark")}${t("automatic")}</span>`}
        ${project ? html`<workstead-menu label=${t("actions", project)} .actions=${projectActions(api, this.inspected ?? project)}></workstead-menu>` : nothing}
        <button
          class="button quiet square small toggle"
          aria-label=${t("conversationsOf", { name: project?.name ?? t("automatic") })}
          aria-expanded=${Boolean(open)}
          @click=${() => (this.open = !open)}
        >
          ${icon(open ? "chevron-down" : "chevron-right")}
        </button>
      </div>
      ${this.inspected ? unavailableNotice(api, this.inspected, { brief: true }) : nothing}
      ${open ? html`<workstead-conversation-list .api=${api} .projectId=${project?.id} ?automatic=${!project}></workstead-conversation-list>` : nothing}
    `;
  }

  #renderLink({ id, name, workdir_path: path }) {
    const { name: view, id: shown } = currentRoute();
    return html`
      <a
        class="option"
        href="#/projects/${id}"
        title=${path}
        aria-current=${view === "projects" && id === shown ? "page" : nothing}
      >
        ${icon("folder")}
        <span class="grow truncate">
          ${name}
          ${this.distinction ? html`<span class="small muted truncate">${this.distinction}</span>` : nothing}
        </span>
      </a>
    `;
  }
}

customElements.define("workstead-project-group", ProjectGroup);
