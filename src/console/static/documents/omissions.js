import { html, nothing } from "../vendor/lit.js";
import { t } from "./omission-strings.js";

/** The server names a place in English, such as "cell 2, paragraph 1". */
function placeInWords(where) {
  const translate = (part) => {
    const key = `at ${part.replace(/\d+/, "N")}`;
    return t.has(key) ? t(key, { number: part.match(/\d+/)?.[0] }) : part;
  };
  return where.split(", ").map(translate).join(t("comma"));
}

/** What a document's conversion left out, folded away under one line. */
export function omissionList({ omissions }) {
  if (!omissions.length) return nothing;
  return html`
    <details class="omissions notice warning">
      <summary>${t("summary")}</summary>
      <ul>
        ${omissions.map(({ what, where }) => html`<li>${t(what)} · ${placeInWords(where)}</li>`)}
      </ul>
    </details>
  `;
}
