import { formatCount, formatTime } from "../i18n/format.js";
import { css, html, nothing } from "../vendor/lit.js";
import { t } from "./strings.js";

const SIGNS = { added: "+", modified: "~", deleted: "−" };
const TONES = { added: "success", modified: "warning", deleted: "danger" };

export const total = ({ added, modified, deleted }) => added + modified + deleted;

/** Whether taking this run back would make an agent's changes again. */
export const isUndo = (run) => run.undos % 2 === 1;

export const nameOf = ({ origin }) =>
  origin.label || t("untitled", { time: formatTime(origin.started_at) });

export const titleOf = (run) =>
  run.undoes ? t(isUndo(run) ? "undid" : "redid", { name: nameOf(run) }) : nameOf(run);

/** The API finds a document by its id, since a file may have the same name. */
export const keyOf = (change) => change.document_id ?? change.path;

export const countsLabel = (counts) => html`
  <span class="counts">
    ${Object.keys(SIGNS).map((change) => (counts[change] ? countLabel(change, counts[change]) : nothing))}
  </span>
`;

function countLabel(change, count) {
  const words = t(`count_${change}`, { count: formatCount(count) });
  return html`<span class=${TONES[change]} role="img" aria-label=${words} title=${words}
    >${SIGNS[change]}${formatCount(count)}</span
  >`;
}

export const changeSign = (change) =>
  html`<span class="sign ${TONES[change]}" role="img" aria-label=${t(change)} title=${t(change)}
    >${SIGNS[change]}</span
  >`;

export function pathLabel({ path, kind }) {
  const cut = path.lastIndexOf("/") + 1;
  const name = path.slice(cut) + (kind === "directory" ? "/" : "");
  return html`<span class="path"><span class="muted">${path.slice(0, cut)}</span>${name}</span>`;
}

export const labelStyles = css`
  .counts {
    display: inline-flex;
    flex: none;
    gap: var(--space-2);
    font-size: var(--text-sm);
    font-variant-numeric: tabular-nums;
    font-weight: 600;
  }
  .counts > * {
    color: var(--tone);
  }
  .sign {
    flex: none;
    width: 20px;
    border-radius: calc(var(--radius) * 0.625);
    background: var(--tone-soft);
    color: var(--tone);
    font-weight: 600;
    line-height: 20px;
    text-align: center;
  }
  .path {
    min-width: 0;
    overflow-wrap: anywhere;
    unicode-bidi: isolate;
    white-space: pre-wrap;
  }
  [aria-expanded="false"] > .chevron {
    rotate: -90deg;
  }
  .chevron {
    display: flex;
    color: var(--muted);
  }
`;
