import { ask, confirm } from "../ui/questions.js";
import { toast, toastError } from "../ui/toast.js";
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
    message: t("deleteHint"),
    action: t("delete"),
    danger: true,
    submit: () => api.delete(url(project)),
  });
  if (deleted) toast(t("deleted"), { label: t("undo"), run: () => restoreProject(api, project) });
}

export const projectActions = (api, project) => [
  { icon: "edit", label: t("rename"), run: () => renameProject(api, project) },
  { icon: "link", label: t("relink"), run: () => relinkProject(api, project) },
  { icon: "trash", label: t("delete"), run: () => deleteProject(api, project), danger: true },
];
