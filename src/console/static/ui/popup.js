import { html, nothing } from "../vendor/lit.js";
import { popupHosts } from "./aiming.js";

const MARGIN = 8;
const GAP = 4;
const MOVING = ["resize", "scroll"];
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

/** A native popover beside the host's button that has `popovertarget="popup"`. */
export class Popup {
  open = false;
  #host;
  #size;

  constructor(host, size) {
    this.#host = host;
    this.#size = size;
    host.addController(this);
  }

  hostConnected() {
    for (const type of MOVING) addEventListener(type, this.#place);
  }

  hostDisconnected() {
    popupHosts.delete(this.#host);
    for (const type of MOVING) removeEventListener(type, this.#place);
  }

  close() {
    this.#element?.hidePopover();
  }

  render(content) {
    return html`
      <div
        id="popup"
        popover
        @beforetoggle=${this.#toggle}
        @keydown=${this.#moveFocus}
        @focusout=${this.#closeIfLeft}
      >
        ${this.open ? content() : nothing}
      </div>
    `;
  }

  get #element() {
    return this.#host.renderRoot?.querySelector("#popup");
  }

  get #trigger() {
    return this.#host.find("[popovertarget]");
  }

  get #stops() {
    return [...this.#element.querySelectorAll("workstead-search-field, button")];
  }

  #toggle = ({ newState }) => {
    this.open = newState === "open";
    popupHosts[this.open ? "add" : "delete"](this.#host);
    this.#host.requestUpdate();
    if (this.open) {
      this.#place();
      requestAnimationFrame(() => this.#stops[0]?.focus());
    } else if (this.#element.matches(":focus-within")) {
      // The content goes before the browser would give the focus back by itself.
      this.#trigger.focus();
    }
  };

  #place = () => {
    if (!this.open) return;
    const anchor = this.#trigger.getBoundingClientRect();
    const width = Math.min(this.#size.width, innerWidth - 2 * MARGIN);
    const left = anchor.left < innerWidth / 2 ? anchor.left : anchor.right - width;
    const below = innerHeight - anchor.bottom;
    const drops = below >= Math.min(this.#size.height, anchor.top);
    Object.assign(this.#element.style, {
      width: `${width}px`,
      maxHeight: `${(drops ? below : anchor.top) - GAP - MARGIN}px`,
      left: `${Math.max(MARGIN, Math.min(left, innerWidth - width - MARGIN))}px`,
      top: drops ? `${anchor.bottom + GAP}px` : "auto",
      bottom: drops ? "auto" : `${innerHeight - anchor.top + GAP}px`,
    });
  };

  #moveFocus = (event) => {
    if (!STEPS[event.key] || event.isComposing) return;
    event.preventDefault();
    const stops = this.#stops;
    stops.at((stops.indexOf(event.target) + STEPS[event.key]) % stops.length).focus();
  };

  #closeIfLeft = ({ relatedTarget }) => {
    if (this.open && relatedTarget && !this.#host.renderRoot.contains(relatedTarget)) this.close();
  };
}
