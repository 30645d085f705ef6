import { icon } from "../design/icons.js";
import { formatSize, formatTime } from "../i18n/format.js";
import "../ui/dialog.js";
import { WorksteadElement } from "../ui/element.js";
import { PagedList } from "../ui/paged-list.js";
import { css, html, keyed, nothing } from "../vendor/lit.js";
import "./content.js";
import { nameOf } from "./paths.js";
import { t } from "./strings.js";

/** A dialog with a `file` as it is, or as it was in the version that is chosen. */
class Preview extends WorksteadElement {
  static properties = { listing: { state: true }, chosen: { state: true } };

  static styles = css`
    .button[aria-expanded="true"] {
      background: var(--sunken);
    }
    :host {
      display: contents;
    }
    .panes {
      display: flex;
      gap: var(--space-4);
    }
    .versions {
      flex: none;
      width: 240px;
      max-height: 60vh;
      padding: var(--space-1);
      overflow-y: auto;
    }
    .option {
      display: block;
    }
    .option[aria-current="true"] {
      background: var(--accent-soft);
    }
    footer p {
      flex: 1 1 auto;
    }
    @media (max-width: 760px) {
      .panes {
        flex-direction: column;
      }
      .versions {
        width: auto;
        max-height: 26vh;
      }
    }
  `;

  #versions = new PagedList(this, (cursor) => this.store.versions(this.file.path, cursor));

  connectedCallback() {
    super.connectedCallback();
    if (this.file.versions) this.#toggleVersions();
  }

  /** Null for the file as it is. A deleted one shows its last version. */
  get #version() {
    return this.chosen ?? (this.file.deleted ? this.#versions.items[0] : null);
  }

  #toggleVersions() {
    Object.assign(this, { listing: !this.listing, chosen: null });
    if (this.listing) this.#versions.load();
  }

  #close() {
    this.find("workstead-dialog").close();
  }

  #goBack(shown) {
    this.actions.goBack(shown, this.file);
    this.#close();
  }

  async #forget() {
    if (await this.actions.forget(this.file)) this.#close();
  }

  render() {
    const { path, deleted } = this.file;
    const version = this.#version;
    const shown = version ? { path, ...version } : !deleted && this.file;
    const content = html`<workstead-file-content
      class="grow"
      .store=${this.store}
      .file=${shown}
    ></workstead-file-content>`;
    return html`
      <workstead-dialog wide heading=${nameOf(path)} @close=${() => this.emit("close")}>
        <div class="stack">
          <div class="panes">
            ${this.listing ? this.#renderVersions() : nothing}
            ${shown ? keyed(shown.version, content) : nothing}
          </div>
          ${shown ? this.#renderFooter(shown) : nothing}
        </div>
      </workstead-dialog>
    `;
  }

  #renderVersions() {
    const option = (version, title, detail) => html`
      <button
        class="option"
        aria-current=${version?.version === this.#version?.version}
        @click=${() => (this.chosen = version)}
      >
        ${title}
        <div class="muted small truncate">${detail}</div>
      </button>
    `;
    const author = ({ run_id, actor }) => (run_id ? t("byRun") : (actor ?? t("foundOnDisk")));
    const earlier = (it) =>
      option(it, formatTime(it.time, "medium"), `${formatSize(it.size)} · ${author(it)}`);
    return html`
      <div class="versions card" role="group" aria-label=${t("versions")}>
        ${this.file.deleted ? nothing : option(null, t("current"))}
        ${this.#versions.render({
          items: (versions) => versions.map(earlier),
          empty: () => html`<p class="state small">${t("noVersions")}</p>`,
        })}
      </div>
    `;
  }

  #renderFooter(shown) {
    const { size, modified_at, time = modified_at } = shown;
    const canForget = this.listing && this.#versions.items.length;
    return html`
      <footer class="actions row">
        <p class="muted small">${time ? `${formatSize(size)} · ${formatTime(time)}` : nothing}</p>
        ${canForget ? html`<button class="button danger" @click=${this.#forget}>${t("forget")}</button>` : nothing}
        <button
          class="button"
          aria-expanded=${Boolean(this.listing)}
          ?hidden=${this.file.deleted}
          @click=${this.#toggleVersions}
        >
          ${icon("history")}${t("versions")}
        </button>
        <button class="button" @click=${() => this.store.download(shown)}>
          ${icon("download")}${t("download")}
        </button>
        ${this.#version ? html`<button class="button primary" @click=${() => this.#goBack(shown)}>${t("goBack")}</button>` : nothing}
      </footer>
    `;
  }
}

customElements.define("workstead-preview", Preview);
