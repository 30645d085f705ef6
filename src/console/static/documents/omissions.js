import { html, nothing } from "../vendor/lit.js";
import { t } from "./omission-strings.js";

/** What a document's conversion left out, folded away under one line. */
export function omissionList({ omissions }) {
  if (!omissions.length) return nothing;
  return html`
    <details class="omissions notice warning">
      <summary>${t("summary")}</summary>
      <ul>
        ${omissions.map(({ what, where }) => html`<li>${t(what)} · ${where}</li>`)}
      </ul>
    </details>
  `;
}
