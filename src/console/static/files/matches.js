import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { PagedList } from "../ui/paged-list.js";
import { emptyState } from "../ui/states.js";
import { html, nothing } from "../vendor/lit.js";
import { t } from "./strings.js";

/** Text with a `*` or a `/` is a glob already. Other text is part of a name, in either case. */
function globFor(text) {
  if (/[*/]/.test(text)) return text;
  const literal = text.replace(/[^\p{L}\p{N}]/gu, "\\$&");
  return `*${literal.replace(/\p{LC}/gu, (it) => `[${it.toLowerCase()}${it.toUpperCase()}]`)}*`;
}

/** The entries whose names have `text`, or with `inContents` the lines that have it. */
class FileMatches extends WorksteadElement {
  static properties = {
    store: { attribute: false },
    text: { attribute: false },
    inContents: { attribute: false },
  };

  #matches = new PagedList(this, (cursor) => this.#find(cursor));

  willUpdate(changed) {
    if (changed.size) this.#matches.load();
  }

  refresh() {
    return this.#matches.refresh();
  }

  async #find(cursor) {
    const { store, text, inContents } = this;
    const page = await (inContents
      ? store.grep(text, cursor)
      : store.list(store.top, cursor, { glob: globFor(text) }));
    // A page that ran out of time can be empty, though there is more to search.
    const isWanted = this.isConnected && text === this.text && inContents === this.inContents;
    return !page.items.length && page.next_cursor && isWanted ? this.#find(page.next_cursor) : page;
  }

  render() {
    return this.#matches.render({
      items: (matches) =>
        html`<ul class="list">
          ${matches.map(this.#renderMatch)}
        </ul>`,
      empty: () =>
        emptyState("search", t("noMatches"), t(this.inContents ? "grepHint" : "globHint")),
    });
  }

  #renderMatch = (match) => {
    const { path, kind, line, text } = match;
    const isFolder = kind === "directory";
    const open = () => (isFolder ? this.browser.goTo(path) : this.browser.preview(match));
    return html`
      <li>
        <button class="option" @click=${open}>
          ${icon(isFolder ? "folder" : "file")}
          <span class="grow">
            <div class="truncate" title=${path}>${line ? `${path}:${line}` : path}</div>
            ${line ? html`<div class="truncate mono muted">${text}</div>` : nothing}
          </span>
        </button>
      </li>
    `;
  };
}

customElements.define("workstead-file-matches", FileMatches);
