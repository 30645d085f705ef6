import { html, nothing } from "../vendor/lit.js";

/** A row of buttons of which one is pressed. Each choice is a key of the strings `t`. */
export const segmented = (t, { label, choices, chosen, unavailable, choose }) => html`
  <div class="segmented" role="group" aria-label=${label ?? nothing}>
    ${choices.map(
      (choice) => html`
        <button
          aria-pressed=${choice === chosen}
          ?disabled=${choice === unavailable}
          @click=${() => choose(choice)}
        >
          ${t(choice)}
        </button>
      `,
    )}
  </div>
`;
