import "../ui/difference.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import "../ui/menu.js";
import { PagedList } from "../ui/paged-list.js";
import { emptyState } from "../ui/states.js";
import { css, html, nothing, repeat } from "../vendor/lit.js";
import { downloadVersion, revert } from "./document-actions.js";
import { versionFacts } from "./facts.js";
import { t } from "./strings.js";
import "./version-view.js";

/** The versions of the document `record`: each one's text, and the difference between any two. */
class Versions extends WorksteadElement {
  static properties = {
    record: { attribute: false },
    mayRevert: { attribute: false },
    from: { state: true },
    to: { state: true },
    opened: { state: true },
  };

  static styles = css`
    table {
      width: 100%;
      border-collapse: collapse;
    }
    th,
    td {
      padding: var(--space-2) var(--space-4);
      font-weight: 500;
      text-align: start;
      overflow-wrap: anywhere;
    }
    tbody tr {
      border-top: 1px solid var(--border);
    }
    p {
      font-weight: 400;
    }
    .end {
      width: 48px;
      padding-inline: 0;
      text-align: center;
    }
    .open {
      color: var(--accent);
    }
    .open:hover {
      text-decoration: underline;
    }
    workstead-menu {
      display: inline-block;
      vertical-align: middle;
    }
    input {
      width: 16px;
      height: 16px;
      vertical-align: middle;
    }
  `;

  #versions = new PagedList(this, (cursor) => this.client.versions(this.record.id, cursor));
  #texts = new Loaded(this, () =>
    Promise.all(
      [this.from, this.to].map((version) => this.client.content(this.record.id, version)),
    ),
  );
  /** Until the user chooses two versions, the comparison is of the latest two. */
  #hasChosen = false;

  willUpdate(changed) {
    if (changed.has("record") && changed.get("record")?.version !== this.record.version) {
      this.#versions.refresh();
    }
    if (!this.#hasChosen) [this.to, this.from] = this.#versions.items.map(({ version }) => version);
    if (this.from && (changed.has("from") || changed.has("to"))) this.#texts.load();
  }

  get #current() {
    return this.#versions.items.find(({ cause }) => cause !== "set_aside");
  }

  #choose(end, version) {
    this.#hasChosen = true;
    this[end] = version;
  }

  async #revert(version) {
    if (await this.once("revert", () => revert(this.client, this.record, version))) this.#close();
  }

  async #close() {
    const { opened } = this;
    this.opened = null;
    await this.updateComplete;
    if (opened) this.find(`#version-${opened.version}`)?.focus();
  }

  #actionsOn(version) {
    const download = () => downloadVersion(this.client, this.record, version);
    const actions = [{ icon: "download", label: t("download"), run: download }];
    if (this.mayRevert && version.hash !== this.#current?.hash) {
      actions.push({ icon: "restore", label: t("revert"), run: () => this.#revert(version) });
    }
    return actions;
  }

  render() {
    if (this.opened) {
      return html`<workstead-version
        .client=${this.client}
        .record=${this.record}
        .version=${this.opened}
        .actions=${this.#actionsOn(this.opened)}
        @close=${this.#close}
      ></workstead-version>`;
    }
    return html`
      <div class="stack">
        <div class="card">
          ${this.#versions.render({ items: (all) => this.#renderTable(all), empty: () => nothing })}
        </div>
        ${this.#renderComparison()}
      </div>
    `;
  }

  #renderComparison() {
    if (!this.to) return nothing;
    if (!this.from) return emptyState("compare", t("oneVersion"), t("oneVersionHint"));
    return this.#texts.render(
      ([older, newer]) =>
        html`<workstead-difference
          .older=${older.text}
          .newer=${newer.text}
        ></workstead-difference>`,
    );
  }

  #renderTable(versions) {
    return html`
      <table>
        <thead class="muted small">
          <tr>
            <th>${t("version")}</th>
            <th class="end">${t("from")}</th>
            <th class="end">${t("to")}</th>
            <td></td>
          </tr>
        </thead>
        <tbody>
          ${repeat(versions, ({ version }) => version, this.#renderVersion)}
        </tbody>
      </table>
    `;
  }

  #renderVersion = (version) => {
    const name = t("numbered", version);
    return html`
      <tr>
        <th scope="row">
          <button
            id="version-${version.version}"
            class="open"
            @click=${() => (this.opened = version)}
          >
            ${name}
          </button>
          <span class="badge">${t(`cause.${version.cause}`)}</span>
          ${version === this.#current ? html`<span class="badge accent">${t("current")}</span>` : nothing}
          ${versionFacts(version)}
        </th>
        ${["from", "to"].map((end) => this.#renderEnd(end, version))}
        <td class="end">
          <workstead-menu
            label=${t("actionsFor", { name })}
            .actions=${this.#actionsOn(version)}
          ></workstead-menu>
        </td>
      </tr>
    `;
  };

  #renderEnd(end, { version, number }) {
    return html`
      <td class="end">
        <input
          type="radio"
          name=${end}
          aria-label=${t(`compare.${end}`, { number })}
          .checked=${this[end] === version}
          @change=${() => this.#choose(end, version)}
        />
      </td>
    `;
  }
}

customElements.define("workstead-versions", Versions);
