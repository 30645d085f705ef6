import { icon } from "../design/icons.js";
import { explain } from "../i18n/problems.js";
import { relinkButton } from "../projects/relink.js";
import { html, nothing } from "../vendor/lit.js";
import { t } from "./strings.js";

export const loadingState = () => html`
  <div class="state" role="status"><span class="spinner"></span>${t("loading")}</div>
`;

export const emptyState = (iconName, title, hint, action) => html`
  <div class="state">
    ${icon(iconName)}<strong>${title}</strong>${hint ? html`<p>${hint}</p>` : nothing}${action}
  </div>
`;

export const errorState = (error, retry) => html`
  <div class="state" role="alert">
    ${icon("alert")}
    <p>${explain(error)}</p>
    ${relinkButton(error, retry)}
    <button type="button" class="button" @click=${retry}>${t("retry")}</button>
  </div>
`;

/** For a form. Renders nothing without an error. */
export const errorNotice = (error) =>
  error
    ? html`<p class="notice danger" role="alert">
        ${icon("alert")}<span class="grow">${explain(error)}</span>${relinkButton(error)}
      </p>`
    : nothing;
