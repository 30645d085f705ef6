import { formatCount } from "../i18n/format.js";
import { diffWordsWithSpace } from "../vendor/diff.js";
import { css, html, nothing } from "../vendor/lit.js";
import { t } from "./diff-strings.js";
import { WorksteadElement } from "./element.js";

const LINES_AT_ONCE = 400;
const LONG_LINE = 2000;
const MOST_WORD_EDITS = 40;

/**
 * The `lines` of a diff, with the words that changed marked. A line is
 * `{ kind, text, before, after, ending }`, with its number on each side, or `{ kind: "gap" }`.
 */
class DiffLines extends WorksteadElement {
  static properties = { lines: { attribute: false }, shown: { state: true } };

  static styles = css`
    .lines {
      display: grid;
      grid-template-columns: auto auto auto minmax(0, 1fr);
    }
    .line {
      display: grid;
      grid-column: 1 / -1;
      grid-template-columns: subgrid;
      background: var(--tone-soft);
    }
    .line > span {
      padding-left: var(--space-3);
      color: var(--tone, var(--muted));
      text-align: end;
      user-select: none;
    }
    code {
      padding-inline: var(--space-2) var(--space-4);
      overflow-wrap: anywhere;
      tab-size: 4;
      white-space: pre-wrap;
    }
    ins,
    del {
      text-decoration: none;
    }
    mark {
      background: color-mix(in srgb, var(--tone) 24%, transparent);
    }
    .aside {
      margin-left: var(--space-2);
      padding-inline: var(--space-1);
      border: 1px solid var(--border-strong);
      border-radius: 4px;
      color: var(--muted);
      font: 11px var(--font);
      user-select: none;
    }
    .gap {
      grid-column: 1 / -1;
      padding-left: var(--space-3);
      background: var(--sunken);
      color: var(--muted);
      user-select: none;
    }
  `;

  #expanded = new WeakSet();

  constructor() {
    super();
    this.shown = LINES_AT_ONCE;
  }

  #expand(line) {
    this.#expanded.add(line);
    this.requestUpdate();
  }

  render() {
    const partners = pairUp(this.lines);
    const left = this.lines.length - this.shown;
    return html`
      <div class="lines mono">
        ${this.lines.slice(0, this.shown).map((line) => this.#renderLine(line, partners.get(line)))}
      </div>
      ${left > 0 ? html`<button class="option more" @click=${() => (this.shown += LINES_AT_ONCE)}>${t("moreLines", { count: formatCount(left) })}</button>` : nothing}
    `;
  }

  #renderLine(line, partner) {
    if (line.kind === "gap") return html`<div class="gap" aria-hidden="true">⋯</div>`;
    const [tone, sign] = { added: ["success", "+"], removed: ["danger", "−"], same: [] }[line.kind];
    // Otherwise two lines that differ only in how they end would look the same.
    const showsEnding =
      line.ending === "none" ||
      (partner && partner.ending !== "none" && partner.ending !== line.ending);
    const ending = showsEnding ? html`<span class="aside">${t(line.ending)}</span>` : nothing;
    return html`<div class="line ${tone}">
      <span>${line.before}</span><span>${line.after}</span><span>${sign}</span>
      <code>${asChange(line.kind, this.#renderText(line, partner))}${ending}</code>
    </div>`;
  }

  #renderText(line, partner) {
    if (line.text.length <= LONG_LINE || this.#expanded.has(line))
      return withWordsMarked(line, partner);
    const label = t("moreCharacters", { count: formatCount(line.text.length - LONG_LINE) });
    const more = html`<button class="aside" @click=${() => this.#expand(line)}>${label}</button>`;
    return [line.text.slice(0, LONG_LINE), more];
  }
}

function asChange(kind, text) {
  if (kind === "same") return text;
  return kind === "added" ? html`<ins>${text}</ins>` : html`<del>${text}</del>`;
}

/** The first lines that were added are taken for rewrites of those removed just before. */
function pairUp(lines) {
  const partners = new Map();
  const kinds = lines.map(({ kind }) => kind[0]).join("");
  for (const { 1: removed, 2: added, index } of kinds.matchAll(/(r+)(a*)/g)) {
    for (let at = index; at < index + Math.min(removed.length, added.length); at++) {
      const [older, newer] = [lines[at], lines[at + removed.length]];
      partners.set(older, newer).set(newer, older);
    }
  }
  return partners;
}

function withWordsMarked({ text }, partner) {
  const words =
    partner && diffWordsWithSpace(partner.text, text, { maxEditLength: MOST_WORD_EDITS });
  // Marks would only clutter lines that have no word in common.
  if (!words?.some(({ value, added, removed }) => !added && !removed && value.trim())) return text;
  const own = words.filter(({ removed }) => !removed);
  return own.map(({ value, added }) => (added ? html`<mark>${value}</mark>` : value));
}

customElements.define("workstead-diff-lines", DiffLines);
