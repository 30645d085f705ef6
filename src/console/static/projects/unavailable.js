import { icon } from "../design/icons.js";
import { html, nothing } from "../vendor/lit.js";
import { relinkProject } from "./relink.js";
import { t } from "./strings.js";

export const isUnavailable = (project) => ["missing", "replaced"].includes(project.workdir_status);

export function unavailableNotice(api, project, { brief = false } = {}) {
  if (!isUnavailable(project)) return nothing;
  return html`
    <div class="notice warning">
      ${icon("alert")}
      <div class="grow">${brief ? t("unavailable") : explanation(project)}</div>
      <button type="button" class="button small" @click=${() => relinkProject(api, project)}>
        ${t("relink")}
      </button>
    </div>
  `;
}

const explanation = ({ workdir_status, workdir_path, suggested_path }) => html`
  <strong>${t("unavailable")}</strong>
  <p>
    ${t(workdir_status, { path: workdir_path })}
    ${suggested_path ? t("suggested", { path: suggested_path }) : nothing}
  </p>
`;
