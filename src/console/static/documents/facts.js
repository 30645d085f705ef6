import { icon } from "../design/icons.js";
import { formatSize, formatTime } from "../i18n/format.js";
import { html, nothing } from "../vendor/lit.js";
import { t } from "./strings.js";

export function facts({ size, updated_at, deleted_at, source_mode }) {
  const happened = deleted_at ? "trashedAt" : `${source_mode}At`;
  const time = formatTime(deleted_at ?? updated_at);
  return html`<p class="muted small">${formatSize(size)} · ${t(happened, { time })}</p>`;
}

export const lockBadge = ({ locked }) =>
  locked ? html`<span class="badge warning">${icon("lock")}${t("locked")}</span>` : nothing;

export const versionFacts = ({ actor, created_at, size }) =>
  html`<p class="muted small">${actor} · ${formatTime(created_at)} · ${formatSize(size)}</p>`;
