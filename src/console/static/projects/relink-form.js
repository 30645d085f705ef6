import { toast } from "../ui/toast.js";
import { html } from "../vendor/lit.js";
import { DirectoryForm } from "./directory-form.js";
import { t } from "./strings.js";

class RelinkForm extends DirectoryForm {
  async save() {
    await this.api.post(`/v1/projects/${this.project.id}/relink`, { path: this.path });
    toast(t("relinked"));
  }

  render() {
    const path = this.project.suggested_path;
    return this.renderForm({
      heading: t("relinkProject"),
      fields: html`<p class="muted">${path ? t("suggested", { path }) : ""} ${t("relinkHint")}</p>`,
      action: t("relink"),
    });
  }
}

customElements.define("workstead-relink-form", RelinkForm);

/** Resolves to whether the project was relinked. */
export function openRelinkForm(api, project) {
  if (document.querySelector("workstead-relink-form")) return false;
  const path =
    project.suggested_path ?? (project.workdir_status === "missing" ? "" : project.workdir_path);
  const form = Object.assign(new RelinkForm(), { api, project, path });
  form.addEventListener("close", () => form.remove());
  api.addEventListener("unauthenticated", () => form.remove(), { once: true });
  document.body.append(form);
  return new Promise((resolve) => {
    form.addEventListener("saved", () => resolve(true));
    form.addEventListener("close", () => resolve(false));
  });
}
