import { formatSize } from "./format.js";
import { translator } from "./language.js";
import strings from "./problem-strings.js";

const t = translator(strings);

/** A sentence for the user. A code with no translation keeps the server's own words. */
export function explain(error) {
  const { code, detail, limit } = error;
  // With no project to relink, as for a git checkout, only the server knows what would help.
  if (code === "workdir_unavailable" && !error.project_id) return error.message;
  if (code !== "too_large") return t.has(code) ? t(code, { detail }) : error.message;
  if (limit !== undefined) return t("too_large_with_limit", { limit: formatSize(limit) });
  // A limit on something other than bytes, such as a table's cells, is only in the server's words.
  return error.type ? t("too_large_with_cause", { detail }) : t(code);
}
