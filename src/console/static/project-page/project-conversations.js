import { conversationMenu, linkTo, titleOf } from "../conversations/actions.js";
import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { RecordList } from "../ui/record-list.js";
import { html, repeat } from "../vendor/lit.js";
import { t } from "./strings.js";
import { sectionStyles } from "./styles.js";

/** A project's active conversations, and how many it has. */
class ProjectConversations extends WorksteadElement {
  static properties = { project: { attribute: false } };
  static styles = sectionStyles;

  #conversations = new RecordList(this, "/v1/conversations", () => ({
    project_id: this.project.id,
    limit: 8,
  }));

  render() {
    return html`
      <section class="stack tight" aria-labelledby="heading">
        <h2 id="heading" class="row">
          ${t("conversations")} <span class="badge">${this.project.conversation_count}</span>
        </h2>
        <div class="card">
          ${this.#conversations.render({
            items: (all) =>
              html`<ul class="list divided">
                ${repeat(all, ({ id }) => id, this.#renderRow)}
              </ul>`,
            empty: () => html`<p class="state">${t("noConversations")}</p>`,
          })}
        </div>
      </section>
    `;
  }

  #renderRow = (conversation) => html`
    <li class="row">
      ${icon(conversation.pinned ? "pin" : "chat")}
      <a class="plain grow truncate" href=${linkTo(conversation)}>${titleOf(conversation)}</a>
      ${conversationMenu(this.api, conversation)}
    </li>
  `;
}

customElements.define("workstead-project-conversations", ProjectConversations);
