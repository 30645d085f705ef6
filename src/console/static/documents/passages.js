import { icon } from "../design/icons.js";
import { addressParams } from "../shell/address.js";
import { WorksteadElement } from "../ui/element.js";
import { Loaded } from "../ui/loaded.js";
import { emptyState } from "../ui/states.js";
import { css, html, nothing } from "../vendor/lit.js";
import { followDocuments } from "./following.js";
import { highlight } from "./highlight.js";
import { t } from "./strings.js";

/** The passages that best match a query. */
class Passages extends WorksteadElement {
  static properties = { query: {}, inAllBases: { attribute: false } };

  static styles = css`
    li {
      overflow-wrap: anywhere;
    }
    a {
      font-weight: 500;
      text-decoration: none;
    }
    a:hover {
      text-decoration: underline;
    }
    .passage,
    .source {
      margin-top: var(--space-1);
    }
  `;

  #found = new Loaded(this, async () => {
    const { query } = this;
    const [found, { plainText }] = await Promise.all([
      this.inAllBases ? this.client.searchAllBases(query) : this.client.search(query),
      import("./plain-text.js"),
    ]);
    const items = found.items.map((passage) => ({ ...passage, text: plainText(passage.text) }));
    return { ...found, query, items };
  });

  connectedCallback() {
    super.connectedCallback();
    followDocuments(this, () => this.#found.load());
  }

  willUpdate(changed) {
    if (changed.has("query") || changed.has("inAllBases")) this.#found.load();
  }

  render() {
    const found = this.#found.value;
    return html`
      <div class="stack tight">
        <div class="card">${this.#found.render((found) => this.#renderPassages(found))}</div>
        <p class="muted small" role="status">
          ${found ? t(found.degraded ? "foundByKeyword" : "found", { count: found.items.length }) : nothing}
        </p>
      </div>
    `;
  }

  #renderPassages({ query, items }) {
    if (!items.length) return emptyState("search", t("noPassages"), t("noPassagesHint"));
    return html`<ol class="list divided">
      ${items.map((passage) => this.#renderPassage(passage, query))}
    </ol>`;
  }

  #renderPassage(passage, query) {
    const { document_id: id, knowledge_base: base, project_id: scope, owner } = passage;
    const { filename, heading, line, text } = passage;
    const source = this.catalog.client({ base, owner, scope });
    const href = source.href({ id, line, from: String(addressParams()) });
    return html`
      <li>
        <div class="row wrap muted">
          <a href=${href}>${highlight(filename, query)}</a>
          ${heading ? html`${icon("chevron-right")}<span>${highlight(heading, query)}</span>` : nothing}
        </div>
        <p class="passage">${highlight(text, query)}</p>
        ${this.inAllBases ? html`<p class="source row muted small">${icon("book")}${source.label()}</p>` : nothing}
      </li>
    `;
  }
}

customElements.define("workstead-passages", Passages);
