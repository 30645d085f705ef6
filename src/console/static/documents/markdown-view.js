import { WorksteadElement } from "../ui/element.js";
import { css, html } from "../vendor/lit.js";
import { renderMarkdown } from "./markdown.js";
import { rangeOfLine } from "./passage-position.js";

const MARKDOWN_NAME = /\.(md|markdown|mdx)$/i;
const ROOM_ABOVE_PASSAGE = 96;

/** The `text` of the document called `filename`. It opens at `line`, if that is given. */
class MarkdownView extends WorksteadElement {
  static properties = { text: { attribute: false }, filename: {} };

  static styles = css`
    :host {
      padding: clamp(var(--space-4), 4vw, var(--space-6));
    }
    /* Only Markdown's own authors break a paragraph's lines without meaning to. */
    .as-typed p {
      white-space: pre-wrap;
    }
    ::highlight(passage) {
      background-color: var(--marked);
    }
    article {
      max-width: 76ch;
      font-size: 15px;
      line-height: 1.7;
      overflow-wrap: anywhere;
    }
    :is(article, blockquote) > * + *,
    li > p + * {
      margin-top: var(--space-3);
    }
    [role="heading"] {
      font-weight: 600;
      line-height: 1.3;
    }
    * + [role="heading"] {
      margin-top: var(--space-5);
    }
    [aria-level="2"] {
      font-size: 20px;
    }
    [aria-level="3"] {
      font-size: 17px;
    }
    .task {
      list-style: none;
      text-indent: -1.2em;
    }
    blockquote {
      margin-inline: 0;
      padding-left: var(--space-4);
      border-left: 3px solid var(--border-strong);
      color: var(--muted);
    }
    code,
    pre {
      border-radius: calc(var(--radius) / 2);
      background: var(--hover);
      font-size: var(--text-sm);
    }
    code {
      padding: 2px var(--space-1);
    }
    pre {
      padding: var(--space-3);
      white-space: pre-wrap;
    }
    hr {
      border: 0;
      border-top: 1px solid var(--border);
    }
    .scrolling {
      overflow-x: auto;
    }
    table {
      border-collapse: collapse;
      font-size: var(--text-md);
      overflow-wrap: normal;
    }
    th,
    td {
      padding: 6px var(--space-3);
      border: 1px solid var(--border);
      text-align: start;
    }
    th {
      background: var(--sunken);
      font-weight: 600;
    }
    .center {
      text-align: center;
    }
    .right {
      text-align: end;
    }
  `;

  firstUpdated() {
    const article = this.find("article");
    const range = this.line && rangeOfLine(article, this.text, this.line);
    if (!range) return;
    CSS.highlights.set("passage", new Highlight(range));
    // A range cannot be scrolled to, so the article is, with the distance between them as a margin.
    const distance = range.getBoundingClientRect().top - article.getBoundingClientRect().top;
    article.style.scrollMarginTop = `${ROOM_ABOVE_PASSAGE - distance}px`;
    if (range.getBoundingClientRect().top > innerHeight / 2) article.scrollIntoView();
  }

  render() {
    const lines = MARKDOWN_NAME.test(this.filename) ? "" : "as-typed";
    return html`<article class=${lines}>${renderMarkdown(this.text)}</article>`;
  }
}

customElements.define("workstead-markdown", MarkdownView);
