import { icon } from "../design/icons.js";
import { projectName } from "../projects/project-label.js";
import { html, repeat } from "../vendor/lit.js";
import { comeback, linkTo, titleOf } from "./actions.js";

/** A card of archived or deleted things. `describe(item)` gives each row's parts. */
export const restorableList = (list, describe, empty) => html`
  <div class="card">
    ${list.render({
      items: (items) =>
        html`<ul class="list divided">
          ${repeat(
            items,
            ({ id }) => id,
            (item) => row(describe(item)),
          )}
        </ul>`,
      empty: () => empty,
    })}
  </div>
`;

export const describeConversation = (api) => (conversation) => ({
  iconName: "chat",
  name: html`<a class="plain" href=${linkTo(conversation)}>${titleOf(conversation)}</a>`,
  detail: `${projectName(conversation.project)} · ${conversation.workdir_path}`,
  action: comeback(api, conversation),
});

const row = ({ iconName, name, detail, action }) => html`
  <li class="row">
    ${icon(iconName)}
    <div class="grow">
      <p class="truncate">${name}</p>
      <p class="truncate muted small">${detail}</p>
    </div>
    <button class="button small" @click=${action.run}>${action.label}</button>
  </li>
`;
