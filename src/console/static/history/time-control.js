import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { css, html, live } from "../vendor/lit.js";
import { describe, isAfter, isPosition } from "./moment.js";
import { t } from "./strings.js";
import { timeField } from "./time-field.js";

/**
 * Slides through a timeline's events, with the present at the right.
 * Emits `travel` with a position, a time or null, and `step` with "earlier" or "later".
 */
class TimeControl extends WorksteadElement {
  static properties = { events: { attribute: false }, moment: { attribute: false } };

  static styles = css`
    label {
      justify-content: space-between;
    }
    [aria-disabled="true"] {
      opacity: 0.55;
      cursor: not-allowed;
    }
  `;

  /** The slider's stops, oldest first. The present is one only if no events lie before it unread. */
  get #stops() {
    const positions = this.events.map(({ position }) => position).toReversed();
    return this.timeline.hasNewer ? positions : [...positions, null];
  }

  render() {
    const { moment } = this;
    const stops = this.#stops;
    const included = this.events.filter((event) => !isAfter(event, moment)).length;
    const typedTime = moment && !isPosition(moment.at) ? moment.at : null;
    return html`
      <div class="stack tight">
        <div class="row">
          ${this.#renderStep("earlier", "chevron-left", this.timeline.earlier)}
          <input
            class="grow"
            type="range"
            max=${stops.length - 1}
            .value=${live(String(moment ? Math.max(included - 1, 0) : included))}
            aria-label=${t("moment")}
            aria-valuetext=${describe(moment)}
            @input=${({ target }) => this.emit("travel", stops[target.valueAsNumber])}
          />
          ${this.#renderStep("later", "chevron-right", moment)}
        </div>
        <label class="row wrap small">
          <span class="muted">${t("goToTime")}</span>
          ${timeField(typedTime, (time) => this.emit("travel", time))}
        </label>
      </div>
    `;
  }

  /** Not `disabled`, which would drop the focus at either end. */
  #renderStep(direction, iconName, isPossible) {
    return html`
      <button
        class="button square small"
        data-repeats
        aria-label=${t(direction)}
        title=${t(direction)}
        aria-disabled=${!isPossible}
        @click=${() => this.emit("step", direction)}
      >
        ${icon(iconName)}
      </button>
    `;
  }
}

customElements.define("workstead-time-control", TimeControl);
