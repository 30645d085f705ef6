import { icon } from "../design/icons.js";
import { formatSize } from "../i18n/format.js";
import "../ui/diff-lines.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import { css, html, nothing } from "../vendor/lit.js";
import { download } from "./download.js";
import "./image-side.js";
import { keyOf } from "./labels.js";
import { readPatch } from "./patch.js";
import { t } from "./strings.js";

// The server gives a larger text as a binary patch, so it is not asked.
const LARGEST = 16 * 1024 * 1024;
// SVG is left out: opened in a tab of its own, its blob could run scripts. It shows as text.
const IMAGE = /\.(png|jpe?g|gif|webp|avif|bmp)$/i;
const SIDES = { added: ["after"], modified: ["before", "after"], deleted: ["before"] };
const [EXECUTABLE, LINK] = ["100755", "120000"];

const note = (key) => html`<p class="note">${t(key, { limit: formatSize(LARGEST) })}</p>`;

/** One `change` in a `span` of a run: its lines or its images, or why there are none to show. */
class ChangeView extends WorksteadElement {
  static properties = { change: { attribute: false } };

  static styles = css`
    :host {
      border-top: 1px solid var(--border);
    }
    .note {
      padding: var(--space-2) var(--space-4);
      background: var(--tone-soft, var(--sunken));
      color: var(--tone, var(--muted));
      font-size: var(--text-sm);
    }
    .images {
      display: grid;
      grid-auto-columns: minmax(0, 1fr);
      grid-auto-flow: column;
      gap: var(--space-4);
      padding: var(--space-3) var(--space-4);
    }
    footer {
      padding: var(--space-1) var(--space-2);
      font-size: var(--text-sm);
    }
  `;

  #content = new Loaded(this, () =>
    this.#read().catch((error) => {
      if (error.code !== "history_expired") throw error;
      return { notes: ["contentGone"] };
    }),
  );

  willUpdate(changed) {
    if (changed.has("change")) this.#content.load();
  }

  #get(route, query) {
    const path = `/v1/runs/${this.runId}/${route}`;
    return this.api.request("GET", path, {
      query: { ...this.span, path: keyOf(this.change), ...query },
    });
  }

  /** Resolves to `{ notes, lines, images, sides }`. `sides` are those that can be downloaded. */
  async #read() {
    const { kind, kept, size, path, change } = this.change;
    if (!kept) return { notes: ["not_kept"] };
    if (kind === "directory" && change !== "modified") return { notes: ["folder"] };
    const sides = kind === "file" ? SIDES[change] : [];
    if (size > LARGEST) return { sides, notes: ["tooLarge"] };
    const patch = await readPatch(await this.#get("diff"));
    // A file may have replaced a link or a folder, which cannot be downloaded.
    const isNew = patch.modes.after && [LINK, undefined].includes(patch.modes.before);
    const files = isNew ? sides.slice(-1) : sides;
    if (!patch.isBinary || !IMAGE.test(path))
      return { sides: files, lines: patch.lines, notes: notesOn(patch, this.change) };
    return { sides: files, images: await Promise.all(files.map((side) => this.#readImage(side))) };
  }

  /** The list gives the size of one side only. The other may be too large to read. */
  async #readImage(side) {
    const response = await this.#get("file", { side });
    if (response.headers.get("Content-Length") <= LARGEST)
      return { side, blob: await response.blob() };
    await response.body.cancel();
    return { side };
  }

  #download(side) {
    const { path } = this.change;
    download(this, path.split("/").at(-1), `/v1/runs/${this.runId}/file`, {
      ...this.span,
      path,
      side,
    });
  }

  render() {
    const { doubt } = this.change;
    return html`
      ${doubt ? html`<p class="note warning">${t(doubt)}</p>` : nothing}
      ${this.#content.render((content) => this.#renderContent(content))}
    `;
  }

  #renderContent({ notes = [], lines, images, sides = [] }) {
    const image = ({ side, blob }) =>
      !blob
        ? note("tooLarge")
        : html`<workstead-image-side .side=${side} .blob=${blob}></workstead-image-side>`;
    const button = (side) => html`
      <button
        class="button quiet small"
        aria-label=${t(`download_${side}`)}
        @click=${() => this.#download(side)}
      >
        ${icon("download")}${t(side)}
      </button>
    `;
    return html`
      ${notes.map(note)}
      ${lines?.length ? html`<workstead-diff-lines .lines=${lines}></workstead-diff-lines>` : nothing}
      ${images ? html`<div class="images">${images.map(image)}</div>` : nothing}
      ${sides.length ? html`<footer class="actions">${sides.map(button)}</footer>` : nothing}
    `;
  }
}

/** What the lines alone do not say, as keys of strings. */
function notesOn({ lines, modes, isBinary, isCut, isUtf8 }, { kind, change }) {
  const notes = Object.entries({
    linkTarget: kind === "symlink" || modes.before === LINK,
    nowFolder: kind === "directory" && modes.before,
    nowExecutable: modes.after === EXECUTABLE,
    notExecutable: modes.before === EXECUTABLE && modes.after,
    binary: isBinary,
    cut: isCut && !isBinary,
    notUtf8: !isUtf8,
  }).flatMap(([key, applies]) => (applies ? [key] : []));
  if (notes.length || lines.length) return notes;
  if (change !== "modified" || modes.after) return ["empty"];
  return [kind === "document" ? "sameText" : "onlyPermissions"];
}

customElements.define("workstead-change", ChangeView);
