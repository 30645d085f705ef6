import { followChanges } from "../api/changes.js";
import { icon } from "../design/icons.js";
import { addressParams, keepInAddress } from "../shell/address.js";
import { transfers } from "../transfers/transfers.js";
import { WorksteadElement } from "../ui/element.js";
import "../ui/search-field.js";
import { segmented } from "../ui/segmented.js";
import { toastError } from "../ui/toast.js";
import { css, html, live, nothing } from "../vendor/lit.js";
import { FileActions } from "./actions.js";
import { chooseFiles, chooseFolder, dropTarget } from "./choosing.js";
import { changesFiles } from "./file-store.js";
import "./folder.js";
import "./matches.js";
import "./move-dialog.js";
import { isAtOrUnder, parentOf, trailTo } from "./paths.js";
import "./preview.js";
import { t } from "./strings.js";
import "./trash.js";

/**
 * The tree of a `store`, its trash and a search. Its slot starts the toolbar.
 * The address keeps `path`, the folder opened last, and `trash`, `find`, `contents` and `unlinked`.
 */
class FileBrowser extends WorksteadElement {
  static properties = {
    store: { attribute: false },
    uploadLabel: {},
    shown: { state: true },
    open: { state: true },
    previewed: { state: true },
    moving: { state: true },
  };

  static styles = css`
    slot {
      display: block;
      margin-right: auto;
    }
    workstead-search-field {
      flex: 1 1 160px;
      max-width: 320px;
    }
    label {
      margin-left: auto;
    }
    .card {
      min-height: 120px;
      padding: var(--space-2);
    }
  `;

  actions = new FileActions(this);
  /** The store, with or without the unlinked directories. */
  #listed;

  connectedCallback() {
    super.connectedCallback();
    const { path = "", trash, find, contents, unlinked } = Object.fromEntries(addressParams());
    this.shown = { path, trash, find, contents, unlinked };
    this.open = new Set(trailTo(path));
    // While many files go up, the feed's pace is enough.
    const isBusy = () => transfers.items.filter(({ isPending }) => isPending).length > 1;
    const matters = (path, event) => changesFiles(path) && (event || !isBusy());
    followChanges(this, this.store.api, matters, () => this.find(".card > *")?.refresh());
  }

  willUpdate(changed) {
    const { unlinked } = changed.get("shown") ?? this.shown;
    if (changed.has("store") || unlinked !== this.shown.unlinked)
      this.#listed = this.shown.unlinked ? this.store.showingUnbound() : this.store;
  }

  firstUpdated() {
    this.find("workstead-search-field").value = this.shown.find ?? "";
    this.#unhide([this.shown.path]);
  }

  #show(changes) {
    this.shown = { ...this.shown, ...changes };
    if (this.isConnected) keepInAddress(changes);
  }

  #showTab(trash) {
    this.#show({ trash, find: "", contents: "" });
    this.find("workstead-search-field").value = "";
  }

  setOpen(folder, isOpen) {
    const others = [...this.open].filter((path) => isOpen || !isAtOrUnder(path, folder));
    this.open = new Set(isOpen ? [...others, ...trailTo(folder)] : others);
    if (isOpen) this.#show({ path: folder });
    else if (isAtOrUnder(this.shown.path, folder)) this.#show({ path: parentOf(folder) });
  }

  /** Leaves a search for one of the folders that it found. */
  goTo(folder) {
    this.#showTab("");
    this.setOpen(folder, true);
  }

  /** Opens a folder, so that what was just put at `paths` in it can be seen. */
  reveal(folder, paths) {
    if (folder !== this.store.top) this.setOpen(folder, true);
    this.#unhide(paths);
  }

  async #unhide(paths) {
    if (await this.#listed.hides(paths).catch(toastError)) this.#show({ unlinked: 1 });
  }

  /** Keeps a folder open under its new name. */
  followMove(from, to) {
    const moved = (path) => (isAtOrUnder(path, from) ? to + path.slice(from.length) : path);
    this.open = new Set([...this.open].map(moved));
    this.#show({ path: moved(this.shown.path) });
  }

  /** For the list of transfers: a link back to a folder. */
  placeOf(path) {
    const [view] = location.hash.split("?");
    const query = new URLSearchParams({
      path,
      ...(path.startsWith("projects") && { unlinked: 1 }),
    });
    const root = t(this.store.isWorkspace ? "workspace" : "conversationFiles");
    return { label: path || root, href: path ? `${view}?${query}` : view };
  }

  /** `file` has a `path`. With `line` it opens there, and with `versions` beside those. */
  preview(file) {
    this.previewed = file;
  }

  move(entry) {
    this.moving = entry;
  }

  #upload = (files, emptyFolders) => {
    this.#showTab("");
    this.actions.upload(this.store.top, files, emptyFolders);
  };

  async #makeFolder() {
    if (await this.actions.makeFolder(this.store.top)) this.#showTab("");
  }

  render() {
    const drop = dropTarget(this.#upload);
    return html`
      <div class="stack">
        <div class="row wrap">
          <slot></slot>
          <div class="row wrap">
            <button class="button" @click=${this.#makeFolder}>
              ${icon("folder-plus")}${t("newFolder")}
            </button>
            <button class="button" @click=${() => chooseFolder(this.#upload)}>
              ${t("uploadFolder")}
            </button>
            <button class="button primary" @click=${() => chooseFiles(this.#upload)}>
              ${icon("upload")}${this.uploadLabel ?? t("upload")}
            </button>
          </div>
        </div>
        ${this.#renderFilters()}
        <div class="card" @dragover=${drop} @dragleave=${drop} @drop=${drop}>
          ${this.#renderList()}
        </div>
      </div>
      ${this.previewed ? html`<workstead-preview .store=${this.store} .actions=${this.actions} .file=${this.previewed} @close=${() => this.preview(null)}></workstead-preview>` : nothing}
      ${this.moving ? html`<workstead-move-dialog .store=${this.#listed} .actions=${this.actions} .entry=${this.moving} @close=${() => this.move(null)}></workstead-move-dialog>` : nothing}
    `;
  }

  #renderFilters() {
    const { trash, find, contents, unlinked } = this.shown;
    const either = (off, on, isOn, set) =>
      segmented(t, {
        choices: [off, on],
        chosen: isOn ? on : off,
        choose: (choice) => set(choice === on ? 1 : ""),
      });
    const toggle = ({ target }) => this.#show({ unlinked: target.checked ? 1 : "" });
    return html`
      <div class="row wrap">
        ${either("allFiles", "trash", trash, (trash) => this.#showTab(trash))}
        <workstead-search-field
          label=${t("find")}
          @search=${({ detail }) => this.#show({ find: detail, trash: "" })}
        ></workstead-search-field>
        ${find ? either("names", "contents", contents, (contents) => this.#show({ contents })) : nothing}
        <label class="row muted" ?hidden=${!this.store.isWorkspace || trash || (find && contents)}>
          <input type="checkbox" .checked=${live(Boolean(unlinked))} @change=${toggle} />
          ${t("showUnbound")}
        </label>
      </div>
    `;
  }

  #renderList() {
    const { trash, find, contents } = this.shown;
    if (trash)
      return html`<workstead-file-trash
        .browser=${this}
        .store=${this.store}
      ></workstead-file-trash>`;
    if (find)
      return html`<workstead-file-matches
        .browser=${this}
        .store=${this.#listed}
        .text=${find}
        .inContents=${Boolean(contents)}
      ></workstead-file-matches>`;
    return html`<workstead-folder
      .browser=${this}
      .store=${this.#listed}
      .open=${this.open}
      path=${this.store.top}
    ></workstead-folder>`;
  }
}

customElements.define("workstead-file-browser", FileBrowser);
