import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { css, html, nothing, repeat } from "../vendor/lit.js";
import { documentsHref } from "./scope-client.js";
import { t } from "./sharing-strings.js";
import { accept } from "./sharing.js";

/** The bases that others offer the user. Emits `decline`, with the offer. */
class Offers extends WorksteadElement {
  static properties = { offers: { attribute: false }, client: { attribute: false } };

  static styles = css`
    ul {
      max-height: 40dvh;
      overflow-y: auto;
    }
    li {
      justify-content: flex-end;
      overflow-wrap: anywhere;
    }
    li > .icon {
      color: var(--accent);
    }
    .grow {
      flex-basis: 240px;
    }
    strong {
      font-weight: 500;
    }
  `;

  #isOpen({ name, owner }) {
    return this.client?.base === name && this.client.owner === owner;
  }

  render() {
    return html`<ul class="card list divided" aria-label=${t("offers")}>
      ${repeat(this.offers, ({ id }) => id, this.#renderOffer)}
    </ul>`;
  }

  #renderOffer = (offer) => {
    const { id, name, owner, access } = offer;
    const look = html`<a class="button quiet small" href=${documentsHref({ base: name, owner })}>
      ${t("look")}
    </a>`;
    return html`
      <li class="row wrap">
        ${icon("book")}
        <div class="grow">
          <strong>${t("offer", offer)}</strong>
          <p class="muted small">${t(access)} · ${t("offerHint")}</p>
        </div>
        <div class="actions" role="group" aria-label=${t("offer", offer)}>
          ${this.#isOpen(offer) ? nothing : look}
          <button class="button small" @click=${() => this.emit("decline", offer)}>
            ${t("decline")}
          </button>
          <button
            class="button small primary"
            @click=${() => this.once(id, () => accept(this.api, offer))}
          >
            ${t("accept")}
          </button>
        </div>
      </li>
    `;
  };
}

customElements.define("workstead-offers", Offers);
