import { followChanges } from "../api/changes.js";
import { icon } from "../design/icons.js";
import { addressParams, keepInAddress } from "../shell/address.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import "../ui/menu.js";
import { emptyState } from "../ui/states.js";
import { css, html, keyed, nothing } from "../vendor/lit.js";
import { createBase, deleteBase } from "./base-actions.js";
import { Catalog, changesCatalog } from "./catalog.js";
import { baseChooser, scopeChooser } from "./choosers.js";
import "./document-page.js";
import { pollShared } from "./following.js";
import "./offers.js";
import "./scope-contents.js";
import "./share-dialog.js";
import { t as sharing } from "./sharing-strings.js";
import { leave } from "./sharing.js";
import { t } from "./strings.js";

/** The scope that the address names, or one document in it. */
class DocumentsView extends WorksteadElement {
  static properties = { isSharing: { state: true } };

  static styles = css`
    .choosers {
      flex-wrap: wrap;
      align-items: end;
      gap: var(--space-3);
    }
    .choosers .field {
      flex: 1 1 140px;
      max-width: 280px;
    }
  `;

  /** The last that could be read, so that a failed refresh takes no editor away. */
  #catalog;
  #client;
  #loading = new Loaded(this, () => Catalog.read(this.api));

  connectedCallback() {
    super.connectedCallback();
    const load = () => this.#loading.load();
    load();
    followChanges(this, this.api, changesCatalog, load);
    pollShared(this, load);
  }

  willUpdate() {
    if (!this.#loading.value || this.#loading.value === this.#catalog) return;
    this.#catalog = this.#loading.value;
    const named = this.#client ?? Object.fromEntries(addressParams());
    if (named.base) this.#client = this.#catalog.client(named);
    else this.#choose({ ...this.#catalog.firstBase, scope: named.scope });
  }

  /** Without a `base`, nothing is chosen. */
  #choose(named) {
    this.#client = named.base ? this.#catalog.client(named) : undefined;
    const { base, owner, scope } = this.#client ?? named;
    if (this.isConnected) keepInAddress({ base, owner, scope });
    this.requestUpdate();
  }

  async #chooseAfterLoading(named) {
    await this.#loading.load();
    await this.updateComplete;
    this.#choose(named ?? this.#catalog.firstBase ?? {});
  }

  async #createBase() {
    const base = await createBase(this.api);
    if (base) await this.#chooseAfterLoading({ base, scope: this.#client?.scope });
  }

  async #deleteBase() {
    if (await deleteBase(this.api, this.#client.base)) await this.#chooseAfterLoading();
  }

  async #leave(share) {
    const wasOpen = this.#client && share === this.#catalog.share(this.#client);
    const hasLeft = await this.once(share.id, () => leave(this.api, share));
    if (hasLeft && wasOpen) await this.#chooseAfterLoading();
  }

  render() {
    const { id } = this.route;
    if (id && this.#client) {
      return html`<workstead-document
        .client=${this.#client}
        .documentId=${id}
      ></workstead-document>`;
    }
    return html`
      <div class="page">
        <header class="page-header">
          <div>
            <h1>${t("documents")}</h1>
            <p>${t("purpose")}</p>
          </div>
          ${this.#client ? this.#renderNewBase() : nothing}
        </header>
        ${this.#catalog ? [this.#renderOffers(), this.#renderScope()] : this.#loading.render(() => nothing)}
      </div>
    `;
  }

  #renderNewBase(emphasis = "") {
    return html`
      <button class="button ${emphasis}" @click=${this.#createBase}>
        ${icon("plus")}${t("newBase")}
      </button>
    `;
  }

  #renderOffers() {
    const offers = this.#catalog.shared.filter(({ accepted }) => !accepted);
    if (!offers.length) return nothing;
    return html`<workstead-offers
      .api=${this.api}
      .offers=${offers}
      .client=${this.#client}
      @decline=${({ detail }) => this.#leave(detail)}
    ></workstead-offers>`;
  }

  #renderScope() {
    const client = this.#client;
    if (!client) {
      const action = this.#renderNewBase("primary");
      return html`<div class="card">
        ${emptyState("book", t("noBases"), t("noBasesHint"), action)}
      </div>`;
    }
    return html`
      <div class="choosers row">
        ${baseChooser(this.#catalog, client, (named) => this.#choose(named))}
        ${client.isOwn ? this.#renderOwnersControls(client) : this.#renderGuestsControls(client)}
      </div>
      ${keyed(client.href(), html`<workstead-scope-contents .client=${client} .catalog=${this.#catalog}></workstead-scope-contents>`)}
      ${this.isSharing ? html`<workstead-share-dialog .client=${client} @close=${() => (this.isSharing = false)}></workstead-share-dialog>` : nothing}
    `;
  }

  #renderOwnersControls(client) {
    const run = () => this.#deleteBase();
    return html`
      ${scopeChooser(this.#catalog, client, (named) => this.#choose(named))}
      <div class="row">
        <button class="button" @click=${() => (this.isSharing = true)}>
          ${icon("user")}${sharing("share")}
        </button>
        <workstead-menu
          label=${t("actionsFor", { name: client.base })}
          .actions=${[{ icon: "trash", label: t("deleteBase"), danger: true, run }]}
        ></workstead-menu>
      </div>
    `;
  }

  #renderGuestsControls(client) {
    const share = this.#catalog.share(client);
    if (!share?.accepted) return nothing;
    return html`
      <div class="row">
        <span class="badge accent">${sharing(share.access)}</span>
        <button class="button" @click=${() => this.#leave(share)}>
          ${icon("sign-out")}${sharing("leave")}
        </button>
      </div>
    `;
  }
}

customElements.define("workstead-documents", DocumentsView);
