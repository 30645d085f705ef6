import { formatCount } from "../i18n/format.js";
import { css, html, nothing } from "../vendor/lit.js";
import { changeSign, pathLabel } from "./labels.js";
import { t } from "./strings.js";

const MOST_ROWS = 200;

export const changeGroup = (changes) =>
  group(
    t("willChange"),
    changes,
    (change) => html`
      <div class="row">
        ${changeSign(change.change)}<span class="grow">${pathLabel(change)}</span>
        <span class="small muted">${t(`will_${change.change}`)}</span>
      </div>
    `,
  );

/** `fate(conflict)` is the key of the words for what will become of it. */
export const conflictGroup = (heading, conflicts, fate) =>
  group(
    heading,
    conflicts,
    (conflict) => html`
      <div class="row">
        <span class="grow">${pathLabel(conflict)}</span>
        ${fate ? html`<span class="badge ${fate(conflict) === "willSkip" ? "warning" : "danger"}">${t(fate(conflict))}</span>` : nothing}
      </div>
      <p class="small muted">${t(conflict.reason)}</p>
    `,
  );

export const notKeptGroup = (paths) =>
  group(t("notKeptHeading"), paths, (path) => pathLabel({ path }));

function group(heading, items, row) {
  if (!items.length) return nothing;
  const left = items.length - MOST_ROWS;
  return html`
    <section class="stack tight">
      <h3 class="row">${heading}<span class="badge">${formatCount(items.length)}</span></h3>
      <ul class="group list card" tabindex="0" aria-label=${heading}>
        ${items.slice(0, MOST_ROWS).map((item) => html`<li>${row(item)}</li>`)}
        ${left > 0 ? html`<li class="muted">${t("andMore", { count: formatCount(left) })}</li>` : nothing}
      </ul>
    </section>
  `;
}

export const groupStyles = css`
  .group {
    max-height: 200px;
    overflow-y: auto;
    border-radius: var(--radius);
  }
  .group li {
    padding: 6px var(--space-3);
  }
  .group li + li {
    border-top: 1px solid var(--border);
  }
`;
