import { followEvents, pause } from "../api/feed.js";
import { explain } from "../i18n/problems.js";
import { addressParams, keepInAddress } from "../shell/address.js";
import { WorksteadElement } from "../ui/element.js";
import { emptyState, errorState, loadingState } from "../ui/states.js";
import { css, html, nothing } from "../vendor/lit.js";
import "./event-list.js";
import { EventLog } from "./event-log.js";
import { FILTERS } from "./filters.js";
import "./look-back.js";
import { t } from "./strings.js";
import "./time-control.js";
import { Timeline } from "./timeline.js";
import "./verification.js";

const TONES = { live: "success", reconnecting: "warning", stopped: "danger" };
const RETRY_MS = 2000;

const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, null]));

/** The address holds the filters, and the moment as `at`. An auditor sees every user's events. */
class HistoryView extends WorksteadElement {
  static properties = { filters: { state: true }, status: { state: true } };

  static styles = css`
    :host {
      height: 100%;
      container-type: inline-size;
    }
    .page {
      gap: var(--space-4);
    }
    .columns {
      display: grid;
      grid-template-columns: minmax(0, 1fr);
      gap: var(--space-5);
    }
    workstead-look-back {
      scroll-margin-top: var(--space-4);
    }
    /* Each column scrolls by itself, so the step buttons stay put while the list follows. */
    @container (min-width: 780px) {
      .page {
        display: flex;
        flex-direction: column;
        height: 100%;
        padding-bottom: var(--space-4);
      }
      .columns {
        flex: 1;
        grid-template: minmax(0, 1fr) / minmax(0, 1fr) 340px;
        min-height: 320px;
      }
      .columns > * {
        position: relative;
        padding: 3px;
        overflow-y: auto;
        scrollbar-width: thin;
      }
      workstead-look-back {
        order: 1;
      }
    }
  `;

  #timeline;

  connectedCallback() {
    super.connectedCallback();
    this.status = "connecting";
    this.#readAddress();
    this.#follow(this.connection);
  }

  #readAddress() {
    const params = addressParams();
    const names = FILTERS.filter((name) => name !== "user" || this.isAuditor);
    this.filters = Object.fromEntries(names.map((name) => [name, params.get(name) || null]));
    this.#timeline = new Timeline(this, this.api, this.filters);
    this.#reveal(this.#timeline.goTo(params.get("at") || null));
  }

  /** The feed only says when to look. The timeline then asks for what matches its filters. */
  async #follow(signal) {
    const onEvents = () => this.#timeline.catchUp();
    const onStatus = (status) => {
      this.status = status;
      if (status === "live") onEvents();
    };
    while (!signal.aborted) {
      try {
        const after = (await new EventLog(this.api, {}).lastAt())?.position;
        return await followEvents(this.api, { after, signal, onEvents, onStatus });
      } catch {
        onStatus("reconnecting");
        await pause(this.api, RETRY_MS, signal);
      }
    }
  }

  #filter(changes) {
    keepInAddress(changes, { push: true });
    this.#readAddress();
  }

  /** For a control that goes away with the change, and would take the focus with it. */
  #refilter(changes) {
    this.#filter(changes);
    this.find("workstead-history-filters").focus();
  }

  /** Back leaves the past in one go, however many steps were taken there. */
  #keep(at) {
    if (this.isConnected) keepInAddress({ at }, { push: !at || !addressParams().get("at") });
  }

  #travel({ detail: at }) {
    this.#keep(at);
    this.#reveal(this.#timeline.goTo(at));
  }

  #step({ detail: direction }) {
    const timeline = this.#timeline;
    this.#reveal(timeline.step(direction, (at) => timeline === this.#timeline && this.#keep(at)));
  }

  #travelFromList({ detail: at }) {
    this.#keep(at);
    this.#timeline.goTo(at);
    if (!this.#hasColumns) this.find("workstead-look-back").scrollIntoView();
  }

  /** Without columns the list is below the panel, and scrolling to it would hide the controls. */
  async #reveal(arrival) {
    await arrival;
    await this.updateComplete;
    if (this.isConnected && this.#hasColumns) this.find("workstead-event-list")?.reveal();
  }

  get #hasColumns() {
    return getComputedStyle(this.find("workstead-look-back")).order === "1";
  }

  render() {
    const { events, moment, names } = this.#timeline;
    return html`
      <div class="page">
        <header class="page-header">
          <div class="grow">
            <h1>${t("history")}</h1>
            <p>${t(this.isAuditor ? "auditPurpose" : "purpose")}</p>
          </div>
          <span class="badge ${TONES[this.status]}" role="status">${t(this.status)}</span>
        </header>
        ${this.isAuditor ? html`<workstead-verification .api=${this.api}></workstead-verification>` : nothing}
        <workstead-history-filters
          .isAuditor=${this.isAuditor}
          .filters=${this.filters}
          .events=${events}
          .names=${names}
          @filter=${({ detail }) => this.#filter(detail)}
        ></workstead-history-filters>
        <div class="columns">
          <workstead-look-back
            .api=${this.api}
            .isAuditor=${this.isAuditor}
            .user=${this.filters.user}
            .names=${names}
            .moment=${moment}
            @travel=${this.#travel}
          >
            <workstead-time-control
              .timeline=${this.#timeline}
              .events=${events}
              .moment=${moment}
              @travel=${this.#travel}
              @step=${this.#step}
            ></workstead-time-control>
          </workstead-look-back>
          <section aria-label=${t("timeline")}>
            ${this.#renderFailure()}${this.#renderEvents()}
          </section>
        </div>
      </div>
    `;
  }

  #renderFailure() {
    const { error, retry } = this.#timeline.failure ?? {};
    if (!error) return nothing;
    if (error.status !== 422) return errorState(error, retry);
    const reset = () => this.#refilter({ ...NO_FILTERS, at: null });
    const action = html`<button class="button" @click=${reset}>${t("showAll")}</button>`;
    return emptyState("alert", t("badAddress"), explain(error), action);
  }

  #renderEvents() {
    const timeline = this.#timeline;
    if (!timeline.isLoaded) return timeline.failure ? nothing : loadingState();
    if (!timeline.events.length) return this.#renderEmpty();
    const more = (label, load) =>
      html`<button class="option more" @click=${() => this.once(label, load)}>${t(label)}</button>`;
    return html`
      ${timeline.hasNewer ? more("newer", () => timeline.loadNewer()) : nothing}
      <workstead-event-list
        .isAuditor=${this.isAuditor}
        .events=${timeline.events}
        .names=${timeline.names}
        .moment=${timeline.moment}
        @travel=${this.#travelFromList}
        @narrow=${({ detail }) => this.#refilter(detail)}
      ></workstead-event-list>
      ${timeline.hasOlder ? more("older", () => timeline.loadOlder()) : nothing}
    `;
  }

  #renderEmpty() {
    if (Object.values(this.filters).some(Boolean)) return emptyState("search", t("noMatches"));
    return emptyState("history", t("noEvents"), this.isAuditor ? null : t("noEventsHint"));
  }
}

customElements.define("workstead-history", HistoryView);
