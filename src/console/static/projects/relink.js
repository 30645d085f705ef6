import { html, nothing } from "../vendor/lit.js";
import { t } from "./strings.js";

/** Asks for the project's new directory. Resolves to whether it was relinked. */
export async function relinkProject(api, project) {
  const { openRelinkForm } = await import("./relink-form.js");
  return openRelinkForm(api, project);
}

/** The project that a failed request could not work in, if its directory was the cause. */
export const unavailableProject = (error) =>
  error?.code === "workdir_unavailable" && error.project_id
    ? { ...error, id: error.project_id }
    : null;

/** The `{ label, run }` that mends such a failure, and then calls `retry`. Null for any other. */
export function relinkAction(error, retry) {
  const project = unavailableProject(error);
  const run = async () => (await relinkProject(error.api, project)) && retry?.();
  return project && { label: t("relink"), run };
}

/** Goes beside every message about a failure. It is nothing unless relinking would help. */
export function relinkButton(error, retry) {
  const action = relinkAction(error, retry);
  if (!action) return nothing;
  return html`<button type="button" class="button small" @click=${action.run}>
    ${action.label}
  </button>`;
}
