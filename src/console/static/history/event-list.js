import { icon } from "../design/icons.js";
import { formatDay, formatTimeOfDay } from "../i18n/format.js";
import { WorksteadElement } from "../ui/element.js";
import { classMap, css, html, nothing, repeat } from "../vendor/lit.js";
import { iconOf, kindOf, runOf } from "./event-types.js";
import { isAfter } from "./moment.js";
import { nameIn, runDetails, sentence } from "./sentence.js";
import { t } from "./strings.js";

const dayOf = ({ time }) => formatDay(time);

/** Events by day. Emits `travel` with a position to look back to, and `narrow` with filters. */
class EventList extends WorksteadElement {
  static properties = { events: { attribute: false }, moment: { attribute: false } };

  static styles = css`
    h2 {
      padding: var(--space-3) var(--space-2) var(--space-1);
      font-size: var(--text-sm);
    }
    li.row {
      gap: 0;
      padding-right: var(--space-1);
      scroll-margin-block: 80px;
      border-radius: var(--radius);
    }
    li:hover {
      background: var(--sunken);
    }
    li.chosen {
      background: var(--warning-soft);
    }
    .event {
      display: flex;
      gap: var(--space-3);
      padding: var(--space-2);
      border-radius: var(--radius);
      overflow-wrap: anywhere;
    }
    .event > .icon {
      width: 28px;
      height: 28px;
      margin-top: 2px;
      padding: 6px;
      border-radius: 50%;
      background: var(--accent-soft);
      color: var(--accent);
    }
    .details {
      display: -webkit-box;
      -webkit-box-orient: vertical;
      -webkit-line-clamp: 2;
      overflow: hidden;
    }
    b {
      font-weight: 600;
    }
    .later .event,
    .later .event > .icon {
      background: none;
      color: var(--muted);
    }
  `;

  render() {
    return repeat(
      Map.groupBy(this.events, dayOf),
      ([day]) => day,
      ([day, events]) => html`
        <h2 class="muted">${day}</h2>
        <ol class="list">
          ${repeat(
            events,
            ({ position }) => position,
            (event) => this.#renderEvent(event),
          )}
        </ol>
      `,
    );
  }

  /** Brings the moment's event into view, or for a time, the last one before it. */
  async reveal() {
    await this.updateComplete;
    const row = this.find("li:not(.later)") ?? this.find("ol:last-of-type li:last-child");
    row?.scrollIntoView({ block: "nearest" });
  }

  #renderEvent(event) {
    const { position, time } = event;
    const chosen = position === this.moment?.at;
    const details = [t(`via.${event.interface}`), `#${position}`, ...runDetails(event, this.names)];
    return html`
      <li class=${classMap({ row: true, chosen, later: isAfter(event, this.moment) })}>
        <button
          class="event grow"
          aria-current=${chosen}
          @click=${() => this.emit("travel", position)}
        >
          ${icon(iconOf(event))}
          <span class="grow">
            <span class="sentence">${sentence(event, this.names)}</span>
            <span class="details muted small">
              ${this.isAuditor ? html`<span class="badge"><bdi>${event.uid}</bdi></span>` : nothing}
              <time datetime=${time}>${formatTimeOfDay(time)}</time> · ${details.join(" · ")}
            </span>
          </span>
        </button>
        ${this.#renderRunLink(runOf(event))} ${this.#renderNarrowing(event)}
      </li>
    `;
  }

  /** A run's page shows the content of files, which an auditor may not read. */
  #renderRunLink(run) {
    if (!run || this.isAuditor) return nothing;
    return html`
      <a
        class="button quiet square small"
        href="#/runs/${run}"
        aria-label=${t("openRun")}
        title=${t("openRun")}
        >${icon("spark")}</a
      >
    `;
  }

  /** Each change to a file is a subject of its own, so there only its run narrows the list. */
  #renderNarrowing(event) {
    const run = ["Run", "File"].includes(kindOf(event)) && runOf(event);
    if (!run && kindOf(event) === "File") return nothing;
    const name = nameIn(event, this.names) || t("untitled");
    const label = run ? t("onlyRun") : t("onlyThis", { name });
    const filters = run ? { run, subject: null } : { run: null, subject: event.subject };
    return html`
      <button
        class="button quiet square small"
        aria-label=${label}
        title=${label}
        @click=${() => this.emit("narrow", { ...filters, type: null, actor: null })}
      >
        ${icon("search")}
      </button>
    `;
  }
}

customElements.define("workstead-event-list", EventList);
