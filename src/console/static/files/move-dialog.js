import { icon } from "../design/icons.js";
import "../ui/dialog.js";
import { WorksteadElement } from "../ui/element.js";
import { PagedList } from "../ui/paged-list.js";
import { errorNotice } from "../ui/states.js";
import { css, html, repeat } from "../vendor/lit.js";
import { parentOf } from "./paths.js";
import { t } from "./strings.js";

/** Walks a `store`'s folders, and moves `entry` into the one that is open. */
class MoveDialog extends WorksteadElement {
  static properties = { folder: { state: true }, error: { state: true } };

  static styles = css`
    :host {
      display: contents;
    }
    .card {
      height: 240px;
      padding: var(--space-1);
      overflow-y: auto;
    }
    strong {
      font-weight: 600;
      overflow-wrap: anywhere;
    }
  `;

  #folders = new PagedList(this, (cursor) =>
    this.store.list(this.folder, cursor, { kind: "directory" }),
  );

  willUpdate(changed) {
    this.folder ??= parentOf(this.entry.path);
    if (changed.has("folder")) this.#folders.load();
  }

  #open(folder) {
    Object.assign(this, { folder, error: null });
    this.find("strong").focus();
  }

  #close() {
    this.find("workstead-dialog").close();
  }

  #move() {
    const move = () => this.actions.moveInto(this.entry, this.folder);
    this.once("move", move).then(
      () => this.#close(),
      (error) => (this.error = error),
    );
  }

  render() {
    const { folder, entry, store } = this;
    const root = t(store.isWorkspace ? "workspace" : "conversationFiles");
    return html`
      <workstead-dialog heading=${t("moveName", entry)} @close=${() => this.emit("close")}>
        <div class="stack">
          <div class="row">
            <button
              class="button square small"
              aria-label=${t("up")}
              ?disabled=${folder === store.top}
              @click=${() => this.#open(parentOf(folder))}
            >
              ${icon("back")}
            </button>
            <strong class="grow" tabindex="-1">${folder || root}</strong>
          </div>
          <div class="card">
            ${this.#folders.render({
              items: (folders) => repeat(folders, ({ path }) => path, this.#renderFolder),
              empty: () => html`<p class="state">${t("noFolders")}</p>`,
            })}
          </div>
          ${errorNotice(this.error)}
          <div class="actions">
            <button class="button" @click=${this.#close}>${t("cancel")}</button>
            <button
              class="button primary"
              ?disabled=${folder === parentOf(entry.path)}
              @click=${this.#move}
            >
              ${t("moveHere")}
            </button>
          </div>
        </div>
      </workstead-dialog>
    `;
  }

  #renderFolder = ({ name, path }) => html`
    <button class="option" ?disabled=${path === this.entry.path} @click=${() => this.#open(path)}>
      ${icon("folder")}<span class="grow truncate">${name}</span>${icon("chevron-right")}
    </button>
  `;
}

customElements.define("workstead-move-dialog", MoveDialog);
