import { html } from "../vendor/lit.js";
import { ROOT } from "./root.js";

export const logo = (size) =>
  html`<img src="${ROOT}/console/logo.svg" alt="" width=${size} height=${size} />`;

export const brand = () => html`<strong class="row">${logo(24)}Workstead</strong>`;
