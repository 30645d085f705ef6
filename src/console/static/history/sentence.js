import { language } from "../i18n/language.js";
import { html } from "../vendor/lit.js";
import { typeOf } from "./event-types.js";
import sentences from "./sentence-strings.js";
import { t } from "./strings.js";

function variantOf(data) {
  if (data.selection_status === "implicit") return "implicitProject";
  if (data.undoes) return "undo";
}

/** Who did what, with the names in bold. */
export function sentence(event, names) {
  const { data, run } = event;
  const type = typeOf(event);
  const values = {
    ...data,
    actor: run ? t("runActor", { id: run.slice(0, 8) }) : event.actor,
    type,
    name: names.at(event),
    project: names.of(data.project_id),
    base: names.of(data.base_id),
    grantee: data.grantee ?? t("everyone"),
    access: t(data.access === "write" ? "writeAccess" : "readAccess"),
  };
  const wordings = sentences[language()];
  const wording = wordings[variantOf(data) ?? type];
  return (wording ?? wordings.unknown)
    .split(/\{(\w+)\}/)
    .map((part, index) =>
      index % 2 ? html`<b><bdi>${values[part] || t("untitled")}</bdi></b>` : part,
    );
}
