import { icon } from "../design/icons.js";
import { formatCount, formatSize } from "../i18n/format.js";
import { WorksteadElement } from "../ui/element.js";
import { PagedList } from "../ui/paged-list.js";
import "../ui/search-field.js";
import { emptyState } from "../ui/states.js";
import { css, html, live, nothing, repeat } from "../vendor/lit.js";
import "./change-view.js";
import { download } from "./download.js";
import { changeSign, isUndo, keyOf, labelStyles, pathLabel, total } from "./labels.js";
import { WHOLE_RUN } from "./step-list.js";
import { t } from "./strings.js";

const PAGE_SIZE = 100;
const FILTER_FROM = 12;

/** What a `span` of a run changed. Emits `undo` with `{ paths }` or `{ after_step }`. */
class ChangeList extends WorksteadElement {
  static properties = { run: { attribute: false } };

  static styles = [
    labelStyles,
    css`
      .toolbar {
        min-height: 45px;
        padding: var(--space-2) var(--space-4);
      }
      .toolbar > :first-child {
        margin-right: auto;
      }
      .toolbar .button {
        max-width: 100%;
      }
      li {
        border-top: 1px solid var(--border);
      }
      .change {
        gap: 0;
      }
      .change:hover {
        background: var(--sunken);
      }
      .change label {
        display: flex;
        padding: 11px 0 11px var(--space-4);
      }
      .change input {
        margin: 0;
      }
      .change button {
        padding: var(--space-2) var(--space-4);
        outline-offset: -2px;
      }
      .change label + button {
        padding-left: var(--space-3);
      }
      .size {
        flex: none;
      }
    `,
  ];

  #version;
  #search = "";
  #opened = new Set();
  #chosen = new Set();
  #changes = new PagedList(this, (cursor) => {
    const query = { ...this.span, q: this.#search, limit: PAGE_SIZE, cursor };
    return this.api.get(`/v1/runs/${this.run.id}/changes`, query);
  });

  willUpdate() {
    // A step is over, so only a span that reaches the run's end can change.
    const version = this.span.through_step ?? this.run.version;
    if (version !== this.#version) this.#changes.refresh();
    this.#version = version;
  }

  #toggle(set, change) {
    if (!set.delete(keyOf(change))) set.add(keyOf(change));
    this.requestUpdate();
  }

  #filter({ detail }) {
    this.#search = detail;
    this.#changes.load();
  }

  #download() {
    const { id } = this.run;
    download(this, `run-${id.slice(0, 8)}.patch`, `/v1/runs/${id}/diff`, this.span);
  }

  clearSelection() {
    this.#chosen.clear();
    this.requestUpdate();
  }

  render() {
    if (this.#changes.error?.code === "history_expired")
      return emptyState("history", t("historyGone"), t("historyGoneHint"));
    return html`
      <div class="toolbar row wrap">
        ${this.#renderTitle()}${this.#renderUndo()}
        <button
          class="button quiet square small"
          aria-label=${t("downloadPatch")}
          title=${t("downloadPatch")}
          @click=${this.#download}
        >
          ${icon("download")}
        </button>
      </div>

      ${this.#changes.render({
        items: (changes) =>
          html`<ul class="list">
            ${repeat(changes, keyOf, (change) => this.#renderChange(change))}
          </ul>`,
        empty: () => this.#renderEmpty(),
      })}
    `;
  }

  #renderTitle() {
    if (this.#search || total(this.run.counts) >= FILTER_FROM)
      return html`<workstead-search-field
        label=${t("filter")}
        @search=${this.#filter}
      ></workstead-search-field>`;
    const number = this.span.through_step;
    return html`<span class="small muted"
      >${number ? t("changesOfStep", { number }) : t("changes")}</span
    >`;
  }

  #renderUndo() {
    const button = (selection, label) => html`
      <button class="button small" @click=${() => this.emit("undo", selection)}>
        ${icon(isUndo(this.run) ? "redo" : "undo")}${label}
      </button>
    `;
    if (this.span !== WHOLE_RUN) {
      const after_step = this.span.through_step ?? this.span.after_step;
      return button({ after_step }, t("undoAfter", { number: after_step }));
    }
    if (!this.#chosen.size) return nothing;
    const count = formatCount(this.#chosen.size);
    return button(
      { paths: [...this.#chosen] },
      t(isUndo(this.run) ? "redoChosen" : "undoChosen", { count }),
    );
  }

  #renderEmpty() {
    if (this.#search) return emptyState("search", t("noMatch"));
    if (this.run.status === "running" && this.span === WHOLE_RUN)
      return emptyState("history", t("nothingYet"), t("nothingYetHint"));
    return emptyState("check", t("noChanges"));
  }

  #renderChange(change) {
    const isOpen = this.#opened.has(keyOf(change));
    return html`
      <li>
        <div class="change row">
          ${this.span === WHOLE_RUN ? this.#renderCheckbox(change) : nothing}
          <button
            class="row grow"
            aria-expanded=${isOpen}
            @click=${() => this.#toggle(this.#opened, change)}
          >
            ${changeSign(change.change)}
            <span class="row wrap grow">${pathLabel(change)}${badges(change)}</span>
            <span class="size small muted"
              >${["file", "document"].includes(change.kind) ? formatSize(change.size) : nothing}</span
            >
            <span class="chevron">${icon("chevron-down")}</span>
          </button>
        </div>
        ${isOpen ? this.#renderView(change) : nothing}
      </li>
    `;
  }

  #renderCheckbox(change) {
    return html`<label>
      <input
        type="checkbox"
        aria-label=${t("choose", { path: change.path })}
        ?disabled=${!change.kept}
        .checked=${live(this.#chosen.has(keyOf(change)))}
        @change=${() => this.#toggle(this.#chosen, change)}
      />
    </label>`;
  }

  #renderView(change) {
    return html`<workstead-change
      .api=${this.api}
      .runId=${this.run.id}
      .span=${this.span}
      .change=${change}
    ></workstead-change>`;
  }
}

const badges = ({ kind, kept, doubt }) => [
  kind === "document"
    ? html`<span class="badge accent">${icon("book")}${t("document")}</span>`
    : nothing,
  kind === "symlink" ? html`<span class="badge">${icon("link")}${t("symlink")}</span>` : nothing,
  kept ? nothing : html`<span class="badge">${t("notKept")}</span>`,
  doubt ? html`<span class="badge warning">${t("inDoubt")}</span>` : nothing,
];

customElements.define("workstead-change-list", ChangeList);
