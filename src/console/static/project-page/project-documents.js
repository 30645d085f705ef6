import { followChanges } from "../api/changes.js";
import { changesDocuments } from "../api/paths.js";
import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { PagedList } from "../ui/paged-list.js";
import { html, repeat } from "../vendor/lit.js";
import { t } from "./strings.js";
import { sectionStyles } from "./styles.js";

const PAGE = 8;

/** The documents of a project's scope, in one of the user's knowledge bases after another. */
class ProjectDocuments extends WorksteadElement {
  static styles = sectionStyles;

  #documents = new PagedList(this, (place) => this.#readPage(place));

  connectedCallback() {
    super.connectedCallback();
    this.#documents.load();
    followChanges(this, this.api, changesDocuments, () => this.#documents.refresh());
  }

  /** A `place` is the `bases` that are left, and the `cursor` in the first of them. */
  async #readPage(place) {
    let { bases, cursor } = place ?? { bases: await this.#readBases() };
    const items = [];
    while (bases.length && items.length < PAGE) {
      const [base] = bases;
      const query = { project_id: this.projectId, limit: PAGE - items.length, cursor };
      const page = await this.api.get(`/v1/knowledge/${base}/documents`, query);
      items.push(...page.items.map((record) => ({ ...record, base })));
      cursor = page.next_cursor;
      if (!cursor) bases = bases.slice(1);
    }
    return { items, next_cursor: bases.length ? { bases, cursor } : null };
  }

  async #readBases(cursor) {
    const { items, next_cursor } = await this.api.get("/v1/knowledge", { limit: 500, cursor });
    const names = items.map(({ name }) => name);
    return next_cursor ? names.concat(await this.#readBases(next_cursor)) : names;
  }

  #href({ id, base } = {}) {
    const query = new URLSearchParams({ ...(base && { base }), scope: this.projectId });
    return `#/documents${id ? `/${id}` : ""}?${query}`;
  }

  render() {
    const base = this.#documents.items[0]?.base;
    return html`
      <section class="stack tight" aria-labelledby="heading">
        <div class="row">
          <h2 id="heading" class="grow">${t("documents")}</h2>
          <a class="small" href=${this.#href({ base })}>${t("openDocuments")}</a>
        </div>
        <div class="card">
          ${this.#documents.render({
            items: (all) =>
              html`<ul class="list divided">
                ${repeat(all, ({ id }) => id, this.#renderRow)}
              </ul>`,
            empty: () => html`<p class="state">${t("noDocuments")}</p>`,
          })}
        </div>
      </section>
    `;
  }

  #renderRow = (record) => html`
    <li class="row">
      ${icon("document")}
      <a class="plain grow truncate" href=${this.#href(record)}>${record.filename}</a>
      <span class="base muted small truncate">${record.base}</span>
    </li>
  `;
}

customElements.define("workstead-project-documents", ProjectDocuments);
