import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import { PagedList } from "../ui/paged-list.js";
import { css, html, keyed, nothing } from "../vendor/lit.js";
import { onBehalfOf } from "./event-log.js";
import { documentRows, SECTIONS } from "./past-sections.js";
import { t } from "./strings.js";

const PAGE_SIZE = 10;
// The server replays the log for each read, so a slider in motion should not ask.
const SETTLE_MS = 150;
// Replays of a long log could otherwise hold all of the browser's connections.
const READS_AT_ONCE = 3;

const label = ({ icon: iconName, name, detail }) => html`
  ${icon(iconName)}
  <span class="grow"
    >${name} ${detail ? html`<small class="muted">${detail}</small>` : nothing}</span
  >
`;

/** What existed at `asOf`: the caller's own, or a `user`'s. Nothing here links to the present. */
class PastState extends WorksteadElement {
  static properties = { asOf: {}, user: {} };

  static styles = css`
    h3 {
      padding-bottom: var(--space-1);
      border-bottom: 1px solid var(--border);
    }
    .row {
      align-items: start;
      overflow-wrap: anywhere;
    }
    .icon {
      margin-top: 3px;
      color: var(--muted);
    }
    small {
      display: block;
      font-size: var(--text-sm);
    }
    summary {
      cursor: pointer;
    }
    [open] > summary > .icon:last-child {
      rotate: 180deg;
    }
    details > .list {
      padding: var(--space-2) 0 0 var(--space-5);
    }
    .state {
      padding: var(--space-2);
    }
  `;

  #lists;
  #documents;
  #settling;
  #left;

  willUpdate(changed) {
    if (!changed.has("asOf") && !changed.has("user")) return;
    this.#stop();
    this.#left = new AbortController();
    // New lists, so that one moment's state never shows under another's time.
    this.#documents = new Map();
    this.#lists = Object.entries(SECTIONS).map(([name, { path, query }]) => [
      name,
      new PagedList(this, (cursor) => this.#get(path, { ...query, cursor, limit: PAGE_SIZE })),
    ]);
    this.#settling = setTimeout(() => this.#load(this.#left.signal), SETTLE_MS);
  }

  #load(signal) {
    const waiting = this.#lists.map(([, list]) => list);
    const readInTurn = async () => {
      while (waiting.length && !signal.aborted) await waiting.shift().load();
    };
    for (let reader = 0; reader < READS_AT_ONCE; reader++) readInTurn();
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    this.#stop();
  }

  #stop() {
    clearTimeout(this.#settling);
    this.#left?.abort();
  }

  #get(path, query) {
    const options = { ...onBehalfOf(this.user), signal: this.#left.signal };
    return this.api.get(path, { ...query, as_of: this.asOf }, options);
  }

  #loadDocuments(scope) {
    if (this.#documents.has(scope.project_id)) return;
    const documents = new Loaded(this, () => documentRows(this.#get.bind(this), scope));
    this.#documents.set(scope.project_id, documents);
    documents.load();
    this.requestUpdate();
  }

  render() {
    const shown = this.#lists.filter(
      ([name, list]) => SECTIONS[name].always || list.items.length || list.error,
    );
    const sections = shown.map(([name, list]) => this.#renderSection(name, list));
    return keyed(this.#lists, html`<div class="stack">${sections}</div>`);
  }

  #renderSection(name, list) {
    return html`
      <section class="stack tight" aria-labelledby=${name}>
        <h3 id=${name}>${t(name)}</h3>
        ${list.render({
          items: (all) => this.#renderRows(all.map(SECTIONS[name].row)),
          empty: () => html`<p class="muted small">${t("none")}</p>`,
        })}
      </section>
    `;
  }

  #renderRows(rows) {
    const item = (row) =>
      row.scope ? this.#renderScope(row) : html`<li class="row">${label(row)}</li>`;
    return html`<ul class="list stack tight">
      ${rows.map(item)}
    </ul>`;
  }

  #renderScope(row) {
    return html`
      <li>
        <details @toggle=${() => this.#loadDocuments(row.scope)}>
          <summary class="row">${label(row)}${icon("chevron-down")}</summary>
          ${this.#documents.get(row.scope.project_id)?.render((rows) => this.#renderRows(rows))}
        </details>
      </li>
    `;
  }
}

customElements.define("workstead-past-state", PastState);
