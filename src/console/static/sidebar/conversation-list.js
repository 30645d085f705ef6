import { conversationMenu, linkTo, titleOf } from "../conversations/actions.js";
import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { RecordList } from "../ui/record-list.js";
import { html, nothing, repeat } from "../vendor/lit.js";
import { t } from "./strings.js";
import { sidebarStyles } from "./styles.js";

/** Recent conversations: all, those of `projectId`, or those with an `automatic` project. */
class ConversationList extends WorksteadElement {
  static properties = { automatic: { type: Boolean } };
  static styles = sidebarStyles;

  #conversations = new RecordList(this, "/v1/conversations", () =>
    this.automatic
      ? { selection_status: "implicit", limit: 8 }
      : this.projectId && { project_id: this.projectId, limit: 8 },
  );

  connectedCallback() {
    super.connectedCallback();
    this.listen(window, "hashchange", () => this.requestUpdate());
  }

  render() {
    return this.#conversations.render({
      items: (all) =>
        html`<ul class="list">
          ${repeat(all, ({ id }) => id, this.#renderConversation)}
        </ul>`,
      empty: () => html`<p class="state">${t("noConversations")}</p>`,
    });
  }

  #renderConversation = (conversation) => {
    const href = linkTo(conversation);
    return html`
      <li class="item">
        <a
          class="option"
          href=${href}
          title=${titleOf(conversation)}
          aria-current=${href === location.hash.split("?")[0] ? "page" : nothing}
        >
          ${conversation.pinned ? html`${icon("pin")}<span class="visually-hidden">${t("pinned")}</span>` : nothing}
          <span class="truncate">${titleOf(conversation)}</span>
        </a>
        ${conversationMenu(this.api, conversation)}
      </li>
    `;
  };
}

customElements.define("workstead-conversation-list", ConversationList);
