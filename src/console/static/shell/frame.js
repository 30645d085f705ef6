import { Problem } from "../api/problem.js";
import { icon } from "../design/icons.js";
import { forgetSavedRequests } from "../picker/saved-request.js";
import "../sidebar/sidebar.js";
import "../transfers/transfer-list.js";
import { WorksteadElement } from "../ui/element.js";
import { errorState, loadingState } from "../ui/states.js";
import { css, html, nothing } from "../vendor/lit.js";
import { brand } from "./brand.js";
import { createView, currentRoute } from "./routes.js";
import { t } from "./strings.js";

const narrow = matchMedia("(max-width: 760px)");

/** The sidebar, a drawer on a narrow screen, beside the view that the address names. */
class Frame extends WorksteadElement {
  static properties = { route: { state: true }, view: { state: true }, addresses: { state: true } };

  static styles = css`
    :host {
      display: flex;
      height: 100dvh;
    }
    aside {
      flex: none;
      width: 272px;
    }
    .column {
      display: flex;
      flex: 1;
      flex-direction: column;
      min-width: 0;
      min-height: 0;
    }
    main {
      position: relative;
      flex: 1;
      min-width: 0;
      min-height: 0;
      overflow-y: auto;
    }
    header {
      padding: var(--space-2);
      border-bottom: 1px solid var(--border);
      font-size: var(--text-lg);
    }
    dialog {
      width: 300px;
      height: 100dvh;
      max-height: none;
      margin: 0;
      padding: 0;
      border: 0;
    }
    .skip {
      position: fixed;
      z-index: 1;
      top: var(--space-3);
      left: var(--space-3);
    }
    .skip:not(:focus) {
      translate: 0 -200%;
    }
    @media (max-width: 760px) {
      :host {
        flex-direction: column;
      }
    }
  `;

  connectedCallback() {
    super.connectedCallback();
    this.listen(narrow, "change", () => this.requestUpdate());
    this.listen(window, "hashchange", () => this.#navigate());
    this.listen(window, "address-kept", () => this.#noteAddress());
    // Behind the modal drawer, a toast's Undo could not be reached.
    this.listen(document, "toast", () => this.#closeDrawer());
    this.#showView();
  }

  async #navigate() {
    this.#closeDrawer();
    this.find("main").focus();
    await this.#showView();
    this.find("main").scrollTo(0, 0);
  }

  /** The sidebar returns to these views as they were left: in their scope, filter or moment. */
  #noteAddress() {
    const { name, id } = currentRoute();
    if (["documents", "history"].includes(name) && !id)
      this.addresses = { ...this.addresses, [name]: location.hash };
  }

  async #showView() {
    const { api, isAuditor } = this;
    if (isAuditor && currentRoute().name !== "history") history.replaceState(null, "", "#/history");
    this.#noteAddress();
    const route = (this.route = currentRoute());
    this.view = loadingState();
    // A browser remembers a failed import, so only a reload can try it again.
    const view = await createView(route, { api, isAuditor }).catch(() =>
      errorState(Problem.unanswered(), () => location.reload()),
    );
    if (route === this.route) this.view = view;
  }

  /** A link to the present address starts its view afresh, which makes a new draft. */
  #followSameLink(event) {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (link?.href !== location.href) return;
    if (this.route.name === "new") forgetSavedRequests();
    this.#navigate();
  }

  #closeDrawer() {
    this.find("dialog")?.close();
  }

  render() {
    return html`${narrow.matches ? this.#renderDrawer() : this.#renderAside()}
      <div class="column">
        <main tabindex="-1">${this.view}</main>
        <workstead-transfers></workstead-transfers>
      </div>`;
  }

  #renderAside() {
    return html`
      <aside aria-label=${t("sidebar")}>
        <button class="button skip" @click=${() => this.find("main").focus()}>${t("skip")}</button>
        ${this.#renderSidebar(nothing)}
      </aside>
    `;
  }

  #renderDrawer() {
    const close = html`<button
      class="button quiet square"
      aria-label=${t("closeSidebar")}
      @click=${this.#closeDrawer}
    >
      ${icon("close")}
    </button>`;
    return html`
      <header class="row">
        <button
          class="button quiet square"
          aria-label=${t("openSidebar")}
          @click=${() => this.find("dialog").showModal()}
        >
          ${icon("menu")}
        </button>
        ${brand()}
      </header>
      <dialog aria-label=${t("sidebar")} closedby="any">${this.#renderSidebar(close)}</dialog>
    `;
  }

  #renderSidebar(content) {
    return html`
      <workstead-sidebar
        .api=${this.api}
        .uid=${this.uid}
        .route=${this.route}
        .isAuditor=${this.isAuditor}
        .addresses=${this.addresses}
        @click=${this.#followSameLink}
        @sign-out=${() => this.emit("sign-out")}
        >${content}</workstead-sidebar
      >
    `;
  }
}

customElements.define("workstead-frame", Frame);
