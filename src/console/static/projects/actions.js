import { ask, confirm } from "../ui/questions.js";
import { toast, toastError } from "../ui/toast.js";
import { html, nothing } from "../vendor/lit.js";
import { isAutomatic } from "./project-label.js";
import { relinkProject } from "./relink.js";
import { t } from "./strings.js";

const url = (project) => `/v1/projects/${project.id}`;

export const restoreProject = (api, project) =>
  api.post(`${url(project)}/restore`).then(() => toast(t("restored")), toastError);

const renameProject = (api, project) =>
  ask({
    heading: t("renameProject"),
    label: t("name"),
    value: project.name,
    submit: (name) => api.patch(url(project), { name }),
  });

async function deleteProject(api, project) {
  const deleted = await confirm({
    heading: t("deleteProject", project),
    message: t("deleteHint", { path: project.workdir_path }),
    action: t("delete"),
    danger: true,
    submit: () => api.delete(url(project)),
  });
  if (deleted) toast(t("deleted"), { label: t("undo"), run: () => restoreProject(api, project) });
}

async function promoteProject(api, project, suggestedName) {
  const name = await ask({
    heading: t("promoteProject"),
    message: t("promoteHint"),
    label: t("name"),
    value: suggestedName ?? "",
    action: t("promote"),
    submit: (name) => api.post(`${url(project)}/promote`, { name }),
  });
  if (name) toast(t("promoted"));
}

/** Nothing, unless the project is an automatic one. */
export function promoteButton(api, project, suggestedName) {
  if (!isAutomatic(project)) return nothing;
  const promote = () => promoteProject(api, project, suggestedName);
  return html`<button class="button small" @click=${promote}>${t("promoteProject")}</button>`;
}

export function projectActions(api, project) {
  const relink = { icon: "link", label: t("relink"), run: () => relinkProject(api, project) };
  if (isAutomatic(project)) return [relink];
  return [
    { icon: "edit", label: t("rename"), run: () => renameProject(api, project) },
    relink,
    { icon: "trash", label: t("delete"), run: () => deleteProject(api, project), danger: true },
  ];
}
