import { html, nothing } from "../vendor/lit.js";

const MARGIN = 8;
const GAP = 4;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

/** A native popover beside the host's button that has `popovertarget="popup"`. */
export class Popup {
  open = false;
  #host;
  #size;

  constructor(host, size) {
    this.#host = host;
    this.#size = size;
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

  get #stops() {
    return [...this.#element.querySelectorAll("ws-search-field, button")];
  }

  #toggle = ({ newState }) => {
    this.open = newState === "open";
    this.#host.requestUpdate();
    const follow = this.open ? addEventListener : removeEventListener;
    follow("resize", this.#place);
    follow("scroll", this.#place);
    if (!this.open) return;
    this.#place();
    requestAnimationFrame(() => this.#stops[0]?.focus());
  };

  #place = () => {
    const anchor = this.#host.find("[popovertarget]")?.getBoundingClientRect();
    if (!anchor) return;
    const width = Math.min(this.#size.width, innerWidth - 2 * MARGIN);
    const below = innerHeight - anchor.bottom;
    const drops = below >= Math.min(this.#size.height, anchor.top);
    Object.assign(this.#element.style, {
      width: `${width}px`,
      maxHeight: `${(drops ? below : anchor.top) - GAP - MARGIN}px`,
      left: `${Math.max(MARGIN, Math.min(anchor.left, innerWidth - width - MARGIN))}px`,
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
