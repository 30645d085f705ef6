import { icon } from "../design/icons.js";
import { formatSize, formatTime } from "../i18n/format.js";
import { WorksteadElement } from "../ui/element.js";
import "../ui/menu.js";
import { PagedList } from "../ui/paged-list.js";
import { emptyState } from "../ui/states.js";
import { css, html, nothing, repeat } from "../vendor/lit.js";
import { chooseFiles, chooseFolder, dropTarget } from "./choosing.js";
import { nameOf, parentOf } from "./paths.js";
import { t } from "./strings.js";

/** One level of the tree. `open` has the paths of the open folders, and `browser` the actions. */
class Folder extends WorksteadElement {
  static properties = { store: { attribute: false }, open: { attribute: false }, path: {} };

  static styles = css`
    .entry {
      padding-right: var(--space-1);
      border-radius: var(--radius);
    }
    .entry:hover {
      background: var(--hover);
    }
    .option {
      min-height: 38px;
    }
    .leaf {
      padding-left: var(--space-6);
    }
    [aria-expanded] > .icon:nth-of-type(2) {
      color: var(--accent);
    }
    .size,
    time {
      flex: none;
      text-align: end;
      font-variant-numeric: tabular-nums;
    }
    time {
      width: 176px;
      padding-right: var(--space-2);
    }
    .gap {
      flex: none;
      width: 28px;
    }
    workstead-folder {
      margin-left: 15px;
      padding-left: var(--space-2);
      border-left: 1px solid var(--border);
    }
    p.state {
      padding: var(--space-2) var(--space-6);
      justify-items: start;
    }
    @media (max-width: 760px) {
      time,
      .gap {
        display: none;
      }
      workstead-folder {
        padding-left: 0;
      }
    }
  `;

  #entries = new PagedList(this, async (cursor) => {
    const page = await this.store.list(this.path, cursor);
    this.#hasMore = Boolean(page.next_cursor);
    return page;
  });
  #hasMore = false;

  willUpdate(changed) {
    if (changed.has("store")) this.#entries.refresh();
  }

  /** From the top down, so that a folder which has gone is not asked for. */
  async refresh() {
    await this.#entries.refresh();
    await this.updateComplete;
    // A later refresh has overtaken this one, and will go on from here.
    if (this.#entries.loading) return;
    const folders = [...this.renderRoot.querySelectorAll("workstead-folder")];
    await Promise.all(folders.map((folder) => folder.refresh()));
  }

  /** Open folders whose page has not been read, such as the one in the address. */
  #openBeyond(entries) {
    if (!this.#hasMore) return [];
    return [...this.open]
      .filter((path) => parentOf(path) === this.path && !entries.some((it) => it.path === path))
      .map((path) => ({ path, name: nameOf(path), kind: "directory" }));
  }

  render() {
    return this.#entries.render({
      items: (entries) =>
        html`<ul class="list">
          ${repeat([...this.#openBeyond(entries), ...entries], ({ path }) => path, this.#renderEntry)}
        </ul>`,
      empty: () =>
        this.path !== this.store.top
          ? html`<p class="state small">${t(this.#filtersHere ? "noLinked" : "emptyFolder")}</p>`
          : emptyState("folder", t("noFiles"), t("noFilesHint")),
    });
  }

  get #filtersHere() {
    return this.path === "projects" && this.store.isWorkspace && !this.store.includeUnbound;
  }

  #renderEntry = (entry) => {
    if (entry.kind === "directory") return this.#renderFolder(entry);
    return entry.kind === "file" ? this.#renderFile(entry) : this.#renderSpecial(entry);
  };

  #renderFolder(entry) {
    const { browser, store, open } = this;
    const { name, path, modified_at } = entry;
    const isOpen = open.has(path);
    const upload = (...dropped) => browser.actions.upload(path, ...dropped);
    const drop = dropTarget(upload);
    return html`
      <li @dragover=${drop} @dragleave=${drop} @drop=${drop}>
        <div class="entry row">
          <button
            class="option"
            aria-expanded=${isOpen}
            @click=${() => browser.setOpen(path, !isOpen)}
          >
            ${icon(isOpen ? "chevron-down" : "chevron-right")}${icon("folder")}<span
              class="truncate"
              >${name}</span
            >
          </button>
          ${modified_at ? renderTime(modified_at) : nothing}
          <span class="gap"></span>
          ${this.#renderMenu(entry, [
            { icon: "upload", label: t("uploadHere"), run: () => chooseFiles(upload) },
            { icon: "upload", label: t("uploadFolderHere"), run: () => chooseFolder(upload) },
            {
              icon: "folder-plus",
              label: t("newFolder"),
              run: () => browser.actions.makeFolder(path),
            },
            { icon: "close", label: t("forget"), run: () => browser.actions.forget(entry) },
          ])}
        </div>
        ${isOpen ? html`<workstead-folder .browser=${browser} .store=${store} .open=${open} path=${path}></workstead-folder>` : nothing}
      </li>
    `;
  }

  #renderFile(entry) {
    const versions = () => this.browser.preview({ ...entry, versions: true });
    return html`
      <li class="entry row">
        <button class="option leaf" @click=${() => this.browser.preview(entry)}>
          ${icon("file")}<span class="truncate">${entry.name}</span>
        </button>
        <span class="size muted small">${formatSize(entry.size)}</span>
        ${renderTime(entry.modified_at)}
        <button
          class="button quiet square small"
          aria-label=${t("downloadName", entry)}
          @click=${() => this.store.download(entry)}
        >
          ${icon("download")}
        </button>
        ${this.#renderMenu(entry, [{ icon: "history", label: t("versions"), run: versions }])}
      </li>
    `;
  }

  #renderSpecial(entry) {
    return html`
      <li class="entry row">
        <div class="option leaf">
          ${icon("link")}<span class="truncate">${entry.name}</span>
          <span class="badge">${t(entry.kind)}</span>
        </div>
        ${this.#renderMenu(entry, [])}
      </li>
    `;
  }

  #renderMenu(entry, own) {
    const { actions } = this.browser;
    const remove = () => this.once(entry.path, () => actions.delete(entry));
    const all = [
      ...own,
      { icon: "edit", label: t("rename"), run: () => actions.rename(entry) },
      { icon: "folder", label: t("move"), run: () => this.browser.move(entry) },
      { icon: "trash", label: t("delete"), danger: true, run: remove },
    ];
    return html`<workstead-menu label=${t("actions", entry)} .actions=${all}></workstead-menu>`;
  }
}

const renderTime = (time) =>
  html`<time class="muted small" datetime=${time}>${formatTime(time)}</time>`;

customElements.define("workstead-folder", Folder);
