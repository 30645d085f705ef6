import "../ui/dialog.js";
import { WorksteadElement } from "../ui/element.js";
import { PagedList } from "../ui/paged-list.js";
import { errorNotice } from "../ui/states.js";
import { css, html, repeat } from "../vendor/lit.js";
import { options } from "./choosers.js";
import { followDocuments } from "./following.js";
import { t } from "./sharing-strings.js";
import { Grants } from "./sharing.js";

const accessOptions = (chosen) =>
  options(
    ["read", "write"].map((access) => [access, t(access)]),
    chosen,
  );

/** Whom the base of `client` is shared with, to add to, change and revoke. Emits `close`. */
class ShareDialog extends WorksteadElement {
  static properties = { error: { state: true }, access: { state: true } };

  static styles = css`
    form.row {
      align-items: end;
    }
    .grow {
      flex-basis: 140px;
      overflow-wrap: anywhere;
    }
    .divided > li {
      justify-content: flex-end;
      gap: var(--space-2);
      padding: var(--space-2) var(--space-3);
    }
    li > .grow {
      flex-basis: 80px;
    }
    .nobody {
      padding: var(--space-4);
      text-align: center;
    }
  `;

  #grants;
  #list = new PagedList(this, (cursor) => this.#grants.page(cursor));

  connectedCallback() {
    super.connectedCallback();
    this.access = "read";
    this.#grants = new Grants(this.client);
    this.#list.load();
    followDocuments(this, () => this.#list.refresh());
  }

  async #attempt(change) {
    this.error = null;
    try {
      await change();
    } catch (error) {
      this.error = error;
    }
  }

  #add(event) {
    event.preventDefault();
    const field = this.find("input");
    const typed = field.value;
    const give = async () => {
      await this.#grants.give(typed.trim(), this.access);
      if (field.value === typed) field.value = "";
    };
    this.once(typed, () => this.#attempt(give));
  }

  render() {
    return html`
      <workstead-dialog heading=${t("heading", this.client)} @close=${() => this.emit("close")}>
        <div class="stack">
          <p class="muted">${t("hint")}</p>
          <form class="row wrap" @submit=${this.#add}>
            <label class="field grow">
              ${t("uid")}
              <input autofocus required pattern=".*\\S.*" autocomplete="off" autocapitalize="off" />
            </label>
            <select
              aria-label=${t("access")}
              @change=${({ target }) => (this.access = target.value)}
            >
              ${accessOptions(this.access)}
            </select>
            <button class="button primary">${t("share")}</button>
          </form>
          ${errorNotice(this.error)}
          <div class="card">
            ${this.#list.render({
              items: (all) =>
                html`<ul class="list divided">
                  ${repeat(all, ({ uid }) => uid, this.#renderGrant)}
                </ul>`,
              empty: () => html`<p class="nobody muted">${t("nobody")}</p>`,
            })}
          </div>
        </div>
      </workstead-dialog>
    `;
  }

  #renderGrant = ({ uid, access, accepted }) => {
    const name = uid ?? t("everyone");
    // Only a service may change what everyone has.
    return html`
      <li class="row wrap">
        <div class="grow">
          ${name}
          <p class="muted small" ?hidden=${uid === null}>${t(accepted ? "accepted" : "offered")}</p>
        </div>
        <select
          aria-label=${t("accessOf", { name })}
          ?disabled=${uid === null}
          @change=${({ target }) => this.#attempt(() => this.#grants.give(uid, target.value))}
        >
          ${accessOptions(access)}
        </select>
        <button
          class="button danger"
          aria-label=${t("revokeFrom", { name })}
          @click=${() => this.#attempt(() => this.#grants.revoke(uid))}
        >
          ${t("revoke")}
        </button>
      </li>
    `;
  };
}

customElements.define("workstead-share-dialog", ShareDialog);
