import { icon } from "../design/icons.js";
import { html, nothing } from "../vendor/lit.js";

export const choice = ({ iconName, title, detail, warning, chosen = false, choose }) => html`
  <button class="option" aria-current=${chosen} @click=${choose}>
    ${icon(iconName)}
    <span class="grow">
      <div class="truncate">${title}</div>
      ${detail ? html`<div class="truncate muted small">${detail}</div>` : nothing}
    </span>
    ${warning ? html`<span class="badge warning">${icon("alert")}${warning}</span>` : nothing}
    ${chosen ? icon("check") : nothing}
  </button>
`;
