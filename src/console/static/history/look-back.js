import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { css, html, nothing } from "../vendor/lit.js";
import { describe } from "./moment.js";
import "./past-state.js";
import { sentence } from "./sentence.js";
import { t } from "./strings.js";

/** The panel around the time control, which turns amber in the past. Emits `travel`. */
class LookBack extends WorksteadElement {
  static properties = { moment: { attribute: false }, user: {} };

  static styles = css`
    .card {
      overflow: hidden;
    }
    .card.past {
      border-color: var(--warning);
    }
    header,
    .body {
      padding: var(--space-4);
    }
    header {
      /* The same in both states, so that the slider stays under the pointer. */
      min-height: 94px;
      align-content: center;
      background: var(--sunken);
    }
    .past header {
      background: var(--warning-soft);
      color: var(--warning);
    }
    .event {
      overflow-wrap: anywhere;
    }
    b {
      font-weight: 600;
    }
    h2 {
      margin-bottom: var(--space-1);
      font-size: var(--text-md);
    }
  `;

  #returnToNow() {
    this.emit("travel", null);
    this.find("section").focus();
  }

  render() {
    const { moment } = this;
    return html`
      <section class="card ${moment ? "past" : ""}" aria-labelledby="title" tabindex="-1">
        <header>
          <div role="status">
            <h2 id="title" class="row">${icon("history")}${t(moment ? "past" : "timeTravel")}</h2>
            <p class="small ${moment ? "" : "muted"}">
              ${moment ? describe(moment) : t("timeTravelHint")}
            </p>
          </div>
        </header>
        <div class="body stack"><slot></slot>${moment ? this.#renderPast() : nothing}</div>
      </section>
    `;
  }

  #renderPast() {
    const { event } = this.moment;
    return html`
      <button class="button" @click=${this.#returnToNow}>${t("backToNow")}</button>
      ${event ? html`<p class="event small">${sentence(event, this.names)}</p>` : nothing}
      ${this.#renderState()}
    `;
  }

  /** An auditor sees the state of the chosen user, or else of the one whose event it is. */
  #renderState() {
    const { at, event } = this.moment;
    const user = this.isAuditor ? (this.user ?? event?.uid) : null;
    if (this.isAuditor && !user) return html`<p class="muted">${t("chooseUser")}</p>`;
    return html`
      ${user ? html`<h2 class="row">${icon("user")}${t("stateOf", { user })}</h2>` : nothing}
      <workstead-past-state .api=${this.api} .asOf=${at} .user=${user}></workstead-past-state>
    `;
  }
}

customElements.define("workstead-look-back", LookBack);
