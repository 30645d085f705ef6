import { joinPath, WORKSPACE } from "../api/paths.js";
import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { PagedList } from "../ui/paged-list.js";
import { errorNotice } from "../ui/states.js";
import { css, html } from "../vendor/lit.js";
import { t } from "./strings.js";

/**
 * Walks the workspace's folders. The choice is the open one, or a new one in it whose name is being
 * typed. `navigate` carries the open folder's path, and `name` what is typed, or null once that ends.
 */
class DirectoryBrowser extends WorksteadElement {
  static properties = {
    path: {},
    name: { state: true },
    error: { state: true },
  };

  static styles = css`
    .card {
      overflow: hidden;
      border-radius: var(--radius);
    }
    .bar {
      min-height: 46px;
      padding: var(--space-1) var(--space-2);
      border-bottom: 1px solid var(--border);
      background: var(--sunken);
    }
    nav.row {
      gap: 0;
      color: var(--muted);
    }
    nav button {
      padding: var(--space-1);
      border-radius: var(--space-1);
    }
    [aria-current="true"] {
      color: var(--text);
      font-weight: 600;
    }
    .folders {
      height: 200px;
      padding: var(--space-1);
      overflow-y: auto;
    }
  `;

  #folders = new PagedList(this, (cursor) =>
    this.api.get(`${WORKSPACE}/tree`, {
      path: this.path,
      kind: "directory",
      include_unbound: true,
      limit: 100,
      cursor,
    }),
  );

  willUpdate(changed) {
    if (changed.has("path")) this.#folders.load();
  }

  get #choice() {
    if (!this.#isNaming) return this.path;
    return this.name && joinPath(this.path, this.name);
  }

  get #isNaming() {
    return typeof this.name === "string";
  }

  /** Makes the new folder, if one is being named. Resolves to whether the choice then exists. */
  makeChoice() {
    return this.once("folder", async () => {
      if (!this.name) return !this.#isNaming;
      try {
        const { path } = await this.api.post(`${WORKSPACE}/directory`, { path: this.#choice });
        await this.#open(path);
        return true;
      } catch (error) {
        this.error = error;
        return false;
      }
    });
  }

  #setName(name) {
    this.name = name;
    this.emit("name", name);
  }

  async #open(path) {
    Object.assign(this, { path, error: null });
    this.#setName(null);
    this.emit("navigate", path);
    await this.updateComplete;
    this.find('[aria-current="true"]').focus();
  }

  async #startNaming() {
    this.#setName("");
    await this.updateComplete;
    this.find("input").focus();
  }

  #makeFolder(event) {
    event.preventDefault();
    this.makeChoice();
  }

  /** Escape would otherwise close the whole dialog, with all that was entered. */
  #stopNaming(event) {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    this.#open(this.path);
  }

  render() {
    return html`
      <div class="stack tight">
        <div class="card">
          ${this.#isNaming ? this.#renderNaming() : this.#renderLocation()}
          <div class="folders">
            ${this.#folders.render({
              items: (folders) => folders.map((folder) => this.#renderFolder(folder)),
              empty: () => html`<p class="state">${t("noFolders")}</p>`,
            })}
          </div>
        </div>
        ${errorNotice(this.error)}
        <p class="muted small" role="status">
          ${this.#choice ? html`${t("chosen")} <code>${this.#choice}</code>` : t("chooseFolder")}
        </p>
      </div>
    `;
  }

  #renderLocation() {
    const names = this.path ? this.path.split("/") : [];
    const crumb = (name, path) => html`
      <button class="truncate" aria-current=${path === this.path} @click=${() => this.#open(path)}>
        ${name}
      </button>
    `;
    return html`
      <div class="bar row">
        <nav class="row wrap grow small" aria-label=${t("location")}>
          ${crumb(t("workspace"), "")}
          ${names.map((name, depth) => html`/${crumb(name, names.slice(0, depth + 1).join("/"))}`)}
        </nav>
        <button class="button small" @click=${this.#startNaming}>
          ${icon("folder-plus")}${t("newFolder")}
        </button>
      </div>
    `;
  }

  #renderNaming() {
    return html`
      <form class="bar row" @submit=${this.#makeFolder} @keydown=${this.#stopNaming}>
        <input
          class="grow"
          required
          pattern=".*\\S.*"
          aria-label=${t("folderName")}
          placeholder=${t("folderName")}
          @input=${({ target }) => this.#setName(target.value.trim())}
        />
        <button class="button small">${t("create")}</button>
        <button
          type="button"
          class="button quiet square small"
          aria-label=${t("cancel")}
          @click=${() => this.#open(this.path)}
        >
          ${icon("close")}
        </button>
      </form>
    `;
  }

  #renderFolder({ name, path }) {
    return html`
      <button class="option" @click=${() => this.#open(path)}>
        ${icon("folder")}<span class="grow truncate">${name}</span>${icon("chevron-right")}
      </button>
    `;
  }
}

customElements.define("workstead-directory-browser", DirectoryBrowser);
