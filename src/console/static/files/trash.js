import { icon } from "../design/icons.js";
import { formatTime } from "../i18n/format.js";
import { WorksteadElement } from "../ui/element.js";
import "../ui/menu.js";
import { PagedList } from "../ui/paged-list.js";
import { emptyState } from "../ui/states.js";
import { toastError } from "../ui/toast.js";
import { css, html, repeat } from "../vendor/lit.js";
import { t } from "./strings.js";

/** What was deleted under a `store`'s root, newest first. */
class FileTrash extends WorksteadElement {
  static properties = { store: { attribute: false } };

  static styles = css`
    header,
    .divided > li {
      padding: var(--space-2);
    }
    header {
      padding-top: 0;
      border-bottom: 1px solid var(--border);
    }
    p {
      overflow-wrap: anywhere;
    }
  `;

  #items = new PagedList(this, (cursor) => this.store.trashed(cursor));

  willUpdate(changed) {
    if (changed.has("store")) this.#items.load();
  }

  refresh() {
    return this.#items.refresh();
  }

  /** The row is gone before its button works again. */
  #run(key, action) {
    this.once(key, () => action().then(() => this.refresh(), toastError));
  }

  render() {
    const empty = () => this.#run("all", () => this.browser.actions.emptyTrash());
    return this.#items.render({
      items: (items) => html`
        <header class="row">
          <p class="grow muted small">${t("trashHint")}</p>
          <button class="button small danger" @click=${empty}>${t("emptyTrash")}</button>
        </header>
        <ul class="list divided">
          ${repeat(items, ({ id }) => id, this.#renderItem)}
        </ul>
      `,
      empty: () => emptyState("trash", t("noTrash"), t("trashHint")),
    });
  }

  #renderItem = (item) => {
    const { id, path, kind, deleted_at, actor, run_id } = item;
    const { actions } = this.browser;
    const versions = () => this.browser.preview({ path, versions: true, deleted: true });
    const menu = [
      { icon: "restore", label: t("restoreTo"), run: () => actions.restoreElsewhere(item) },
      kind === "file" && { icon: "history", label: t("versions"), run: versions },
      { icon: "trash", label: t("purge"), danger: true, run: () => actions.purge(item) },
      { icon: "close", label: t("forget"), danger: true, run: () => actions.forget(item) },
    ].filter(Boolean);
    return html`
      <li class="row">
        ${icon(kind === "directory" ? "folder" : "file")}
        <div class="grow">
          <p>${path}</p>
          <p class="muted small">${formatTime(deleted_at)} · ${run_id ? t("byRun") : actor}</p>
        </div>
        <button
          class="button small"
          aria-label=${t("restorePath", item)}
          @click=${() => this.#run(id, () => actions.restore(item))}
        >
          ${t("restore")}
        </button>
        <workstead-menu label=${t("actions", { name: path })} .actions=${menu}></workstead-menu>
      </li>
    `;
  };
}

customElements.define("workstead-file-trash", FileTrash);
