import { icon } from "../design/icons.js";
import { brand } from "../shell/brand.js";
import { prefer, preference, switchLanguage } from "../shell/preferences.js";
import { WorksteadElement } from "../ui/element.js";
import "../ui/menu.js";
import { segmented } from "../ui/segmented.js";
import { css, html, nothing } from "../vendor/lit.js";
import "./conversation-list.js";
import "./project-list.js";
import { t } from "./strings.js";
import { sidebarStyles } from "./styles.js";

const THEME_ICONS = { light: "sun", dark: "moon", system: "screen" };

/** Each view's name, with its icon. */
const MAIN_LINKS = { new: "plus", files: "folder", documents: "book", history: "history" };
const FOOTER_LINKS = { archived: "archive", deleted: "trash" };
const AUDITOR_LINKS = { history: "history" };

/** Emits `sign-out`. Its slot sits beside the brand. */
class Sidebar extends WorksteadElement {
  static properties = { route: { attribute: false }, uid: {}, addresses: { attribute: false } };

  static styles = [
    sidebarStyles,
    css`
      :host {
        display: flex;
        flex-direction: column;
        height: 100%;
        border-right: 1px solid var(--border);
        background: var(--sunken);
      }
      .brand {
        justify-content: space-between;
        height: 60px;
        padding-inline: var(--space-4);
        font-size: var(--text-lg);
      }
      nav,
      .lists,
      footer {
        padding-inline: var(--space-3);
      }
      .segmented {
        margin: var(--space-4) var(--space-3) var(--space-2);
      }
      .lists {
        position: relative;
        flex: 1;
        min-height: 80px;
        padding-bottom: var(--space-2);
        overflow-y: auto;
        scrollbar-width: thin;
      }
      footer {
        padding-block: var(--space-2);
        border-top: 1px solid var(--border);
      }
      .account {
        min-height: var(--control);
        padding-inline: var(--space-2) 3px;
      }
    `,
  ];

  get #grouping() {
    return preference("grouping") ?? "recent";
  }

  #prefer(name, value) {
    prefer(name, value);
    this.requestUpdate();
  }

  render() {
    const { isAuditor } = this;
    return html`
      <div class="brand row">${brand()}<slot></slot></div>
      <nav aria-label=${t("main")}>
        ${this.#renderLinks(isAuditor ? AUDITOR_LINKS : MAIN_LINKS)}
      </nav>
      ${isAuditor ? html`<div class="lists"></div>` : this.#renderConversations()}
      <footer>
        ${isAuditor ? nothing : this.#renderLinks(FOOTER_LINKS)}
        <div class="account row muted">
          ${icon("user")}<span class="grow truncate">${isAuditor ? t("auditor") : this.uid}</span>
          <workstead-menu label=${t("account")} .actions=${this.#accountActions()}></workstead-menu>
        </div>
      </footer>
    `;
  }

  #renderConversations() {
    return html`
      ${segmented(t, {
        label: t("conversations"),
        choices: ["recent", "byProject"],
        chosen: this.#grouping,
        choose: (grouping) => this.#prefer("grouping", grouping),
      })}
      <div class="lists">
        ${this.#grouping === "recent" ? html`<workstead-conversation-list .api=${this.api}></workstead-conversation-list>` : html`<workstead-project-list .api=${this.api}></workstead-project-list>`}
      </div>
    `;
  }

  #renderLinks(icons) {
    return Object.entries(icons).map(([name, iconName]) => this.#renderLink(name, iconName));
  }

  #renderLink(name, iconName) {
    return html`<a
      class="option"
      href=${this.addresses?.[name] ?? `#/${name}`}
      aria-current=${this.route.name === name ? "page" : nothing}
      >${icon(iconName)}${t(name)}</a
    >`;
  }

  #accountActions() {
    return [
      { icon: "globe", label: t("otherLanguage"), run: switchLanguage },
      ...Object.entries(THEME_ICONS).map(([theme, icon]) => ({
        icon,
        label: t(theme),
        current: theme === (preference("theme") ?? "system"),
        run: () => this.#prefer("theme", theme),
      })),
      { icon: "sign-out", label: t("signOut"), run: () => this.emit("sign-out") },
    ];
  }
}

customElements.define("workstead-sidebar", Sidebar);
