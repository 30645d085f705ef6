import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { css, html, live, nothing } from "../vendor/lit.js";
import { KINDS, runOf, typesOf } from "./event-types.js";
import { nameIn, runName } from "./sentence.js";
import { t } from "./strings.js";
import { timeField } from "./time-field.js";

export const FILTERS = ["user", "actor", "run", "type", "subject", "since", "until"];

/** The fields that narrow the timeline, with suggestions from `events`. Emits `filter`. */
class Filters extends WorksteadElement {
  static properties = { filters: { attribute: false }, events: { attribute: false } };

  static styles = css`
    .row {
      align-items: end;
    }
    .field {
      flex: 1 1 120px;
      gap: 2px;
      min-width: 0;
      font-size: var(--text-sm);
    }
    .period {
      flex: 1 1 410px;
      min-width: 0;
    }
    .field.time {
      flex-basis: 200px;
    }
    .field > :is(input, select) {
      height: var(--control);
    }
    .subject {
      max-width: 100%;
    }
  `;

  focus() {
    this.find("select").focus();
  }

  /** For a button that goes away with the change, and would take the focus with it. */
  #clear(names) {
    this.emit("filter", Object.fromEntries(names.map((name) => [name, null])));
    this.focus();
  }

  /** Rows show only the start of a run's id, so that will do for one of them. */
  #typed(name, text, suggestions) {
    const runs = name === "run" && text ? suggestions.filter((id) => id.startsWith(text)) : [];
    this.emit("filter", { [name]: runs.length === 1 ? runs[0] : text || null });
  }

  render() {
    const isFiltered = Object.values(this.filters).some(Boolean);
    return html`
      <div class="stack tight" role="search" aria-label=${t("filters")}>
        <div class="row wrap">
          ${this.isAuditor ? this.#renderText("user", ({ uid }) => uid) : nothing}
          ${this.#renderTypes()} ${this.#renderText("actor", ({ actor }) => actor)}
          ${this.#renderText("run", runOf, (id) => this.names.run(id).label ?? runName(id))}
          <div class="period row wrap">
            ${this.#renderTime("since")} ${this.#renderTime("until")}
          </div>
        </div>
        <div class="row wrap" ?hidden=${!isFiltered}>
          ${this.#renderSubject()}
          <button class="button small" @click=${() => this.#clear(FILTERS)}>
            ${t("clearFilters")}
          </button>
        </div>
      </div>
    `;
  }

  #renderText(name, valueIn, labelOf = () => nothing) {
    const suggestions = [...new Set(this.events.map(valueIn))].filter(Boolean);
    return html`
      <label class="field">
        <span class="muted">${t(`filter.${name}`)}</span>
        <input
          list=${name}
          maxlength="255"
          autocomplete="off"
          autocapitalize="off"
          placeholder=${t("any")}
          .value=${this.filters[name] ?? ""}
          @change=${({ target }) => this.#typed(name, target.value.trim(), suggestions)}
        />
      </label>
      <datalist id=${name}>
        ${suggestions.map((value) => html`<option value=${value} label=${labelOf(value)}></option>`)}
      </datalist>
    `;
  }

  #renderTime(name) {
    return html`
      <label class="field time">
        <span class="muted">${t(`filter.${name}`)}</span>
        ${timeField(this.filters[name], (time) => this.emit("filter", { [name]: time }))}
      </label>
    `;
  }

  #renderTypes() {
    const chosen = this.filters.type;
    const option = (kind, type) => html`
      <option value=${type} .selected=${live(type === chosen)}>
        ${t("typeLabel", { kind: t(kind), verb: t(type.slice(kind.length)) })}
      </option>
    `;
    const group = (kind) => html`
      <optgroup label=${t(kind)}>${typesOf(kind).map((type) => option(kind, type))}</optgroup>
    `;
    return html`
      <label class="field">
        <span class="muted">${t("eventType")}</span>
        <select @change=${({ target }) => this.emit("filter", { type: target.value || null })}>
          <option value="" .selected=${live(!chosen)}>${t("allEvents")}</option>
          ${KINDS.map(group)}
        </select>
      </label>
    `;
  }

  #renderSubject() {
    const { subject } = this.filters;
    if (!subject) return nothing;
    const name = (this.events[0] && nameIn(this.events[0], this.names)) || subject.slice(0, 8);
    return html`
      <button class="subject button small" @click=${() => this.#clear(["subject"])}>
        <span class="truncate">${t("only", { name })}</span>${icon("close")}
      </button>
    `;
  }
}

customElements.define("workstead-history-filters", Filters);
