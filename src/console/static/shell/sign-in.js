import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { errorNotice } from "../ui/states.js";
import { css, html, nothing } from "../vendor/lit.js";
import { logo } from "./brand.js";
import { tokenIn } from "./credentials.js";
import { switchLanguage } from "./preferences.js";
import { t } from "./strings.js";

/** Emits `token` with the one in what was pasted. */
class SignIn extends WorksteadElement {
  static properties = { error: { attribute: false }, expired: { type: Boolean } };

  static styles = css`
    main {
      display: grid;
      place-content: center;
      justify-items: center;
      gap: var(--space-4);
      min-height: 100dvh;
      background: var(--sunken);
    }
    form {
      width: min(400px, 100vw - var(--space-6));
      padding: var(--space-6);
    }
    code {
      display: block;
      color: var(--text);
    }
  `;

  firstUpdated() {
    this.find("input").focus();
  }

  #submit(event) {
    event.preventDefault();
    this.emit("token", tokenIn(this.find("input").value));
  }

  render() {
    return html`
      <main>
        <form class="card stack" @submit=${this.#submit}>
          ${logo(40)}
          <div class="stack tight">
            <h1>${t("signInHeading")}</h1>
            <p class="muted">${t("signInHint")}</p>
          </div>
          ${this.expired ? html`<p class="notice warning" role="alert">${t("expired")}</p>` : nothing}
          <label class="field"
            >${t("token")}<input type="password" required autocomplete="off" placeholder="wst_…"
          /></label>
          ${errorNotice(this.error)}
          <button class="button primary">${t("signIn")}</button>
          <p class="muted small">
            ${t("newToken")} <code>workstead token create --user local</code>
          </p>
        </form>
        <button class="button quiet" @click=${switchLanguage}>
          ${icon("globe")}${t("otherLanguage")}
        </button>
      </main>
    `;
  }
}

customElements.define("workstead-sign-in", SignIn);
