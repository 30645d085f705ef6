import { formatSize } from "../i18n/format.js";
import { WorksteadElement } from "../ui/element.js";
import { css, html } from "../vendor/lit.js";
import { t } from "./strings.js";

/** An image's `blob`, as it was on one `side` of a change. */
class ImageSide extends WorksteadElement {
  static properties = {
    blob: { attribute: false },
    pixels: { state: true },
    broken: { state: true },
  };

  static styles = css`
    img {
      max-width: 100%;
      max-height: 360px;
      border: 1px solid var(--border);
      border-radius: var(--radius);
      background: repeating-conic-gradient(var(--hover) 0 25%, transparent 0 50%) 0 0 / 16px 16px;
    }
  `;

  #url;

  willUpdate(changed) {
    if (!changed.has("blob")) return;
    URL.revokeObjectURL(this.#url);
    this.#url = URL.createObjectURL(this.blob);
    this.pixels = this.broken = null;
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    URL.revokeObjectURL(this.#url);
  }

  #measure({ target }) {
    this.pixels = `${target.naturalWidth} × ${target.naturalHeight}`;
  }

  render() {
    const image = html`<img
      src=${this.#url}
      alt=${t(this.side)}
      @load=${this.#measure}
      @error=${() => (this.broken = true)}
    />`;
    return html`
      <div class="stack tight">
        <p class="row wrap small muted">
          <span class="badge ${this.side === "before" ? "danger" : "success"}"
            >${t(this.side)}</span
          >
          ${[this.pixels, formatSize(this.blob.size)].filter(Boolean).join(" · ")}
        </p>
        ${this.broken ? html`<p class="notice small">${t("brokenImage")}</p>` : image}
      </div>
    `;
  }
}

customElements.define("workstead-image-side", ImageSide);
