import { icon } from "../design/icons.js";
import { html } from "../vendor/lit.js";
import { t } from "./strings.js";

export const projectName = (project) => project.name ?? t("automatic");

export const isAutomatic = (project) => project.selection_status === "implicit";

export const projectPage = (project) => `#/projects/${project.id}`;

const projectLink = (project) => html`<a href=${projectPage(project)}>${projectName(project)}</a>`;

/** A conversation's project, which never changes. Only the console has a page for it to `link` to. */
export const projectLabel = (project, { link = false } = {}) => html`
  <div class="row muted" role="group" aria-label=${t("project")} title=${t("bound")}>
    ${icon("folder")}<span class="truncate"
      >${link ? projectLink(project) : projectName(project)}</span
    >
    <code class="truncate grow">${project.workdir_path}</code>
  </div>
`;
