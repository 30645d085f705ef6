import { restoreProject } from "../projects/actions.js";
import { distinction } from "../projects/namesakes.js";
import { projectPage } from "../projects/project-label.js";
import { WorksteadElement } from "../ui/element.js";
import { RecordList } from "../ui/record-list.js";
import { emptyState } from "../ui/states.js";
import { html } from "../vendor/lit.js";
import { describeConversation, restorableList } from "./restorable-list.js";
import { t } from "./strings.js";

class DeletedView extends WorksteadElement {
  #projects = new RecordList(this, "/v1/projects", () => ({ status: "deleted" }));
  #conversations = new RecordList(this, "/v1/conversations", () => ({ status: "deleted" }));

  #describeProject = (project) => ({
    iconName: "folder",
    name: html`<a class="plain" href=${projectPage(project)}>${project.name}</a>`,
    detail: distinction(project, this.#projects.items) || project.workdir_path,
    action: { label: t("restore"), run: () => restoreProject(this.api, project) },
  });

  render() {
    return html`
      <div class="page">
        <header class="page-header">
          <div>
            <h1>${t("deleted")}</h1>
            <p>${t("deletedHint")}</p>
          </div>
        </header>
        <section class="stack tight" aria-labelledby="projects">
          <h2 id="projects">${t("projects")}</h2>
          ${restorableList(
            this.#projects,
            this.#describeProject,
            emptyState("folder", t("noDeletedProjects")),
          )}
        </section>
        <section class="stack tight" aria-labelledby="conversations">
          <h2 id="conversations">${t("conversations")}</h2>
          ${restorableList(
            this.#conversations,
            describeConversation(this.api),
            emptyState("chat", t("noDeleted")),
          )}
        </section>
      </div>
    `;
  }
}

customElements.define("workstead-deleted", DeletedView);
