import { Lexer } from "../vendor/marked.js";

const UNSEEN = new Set(["space", "def"]);
const TABLE_HEADER_LINES = 2;

const lineBreaks = (text) => text.split("\n").length - 1;

/**
 * Where a line of Markdown, from 1, is in the `article` that shows it: a `Range` over its row,
 * list item or line. Null if the text is shorter.
 */
export function rangeOfLine(article, markdown, line) {
  const isVerbatim = article.firstElementChild?.textContent === markdown;
  if (isVerbatim) return lineOf(article.firstElementChild, line - 1);
  return locate(Lexer.lex(markdown), article.children, line - 1);
}

/** Each token that is shown has one of the `elements`. `skipped` counts lines from the first. */
function locate(tokens, elements, skipped) {
  let index = 0;
  for (const token of tokens) {
    if (!UNSEEN.has(token.type)) {
      const element = elements[index++];
      if (element && skipped <= lineBreaks(token.raw.trimEnd())) {
        return within(token, element, Math.max(skipped, 0));
      }
    }
    skipped -= lineBreaks(token.raw);
  }
  return null;
}

function within({ type, items, codeBlockStyle }, element, skipped) {
  if (type === "list") return locate(items, element.children, skipped);
  if (type === "table") {
    const rows = element.querySelectorAll("tr");
    return contentsOf(rows[Math.max(skipped - TABLE_HEADER_LINES + 1, 0)] ?? element);
  }
  if (!element.matches("p, pre")) return contentsOf(element);
  const hasFence = type === "code" && codeBlockStyle !== "indented";
  return lineOf(element, hasFence ? Math.max(skipped - 1, 0) : skipped);
}

function lineOf(element, skipped) {
  const range = contentsOf(element);
  for (const [node, offset] of lineEnds(element)) {
    if (skipped === 0) {
      range.setEnd(node, offset);
      break;
    }
    if (--skipped === 0) range.setStart(node, offset);
  }
  return range;
}

/** The place just after each line break. */
function* lineEnds(parent) {
  for (const [index, node] of parent.childNodes.entries()) {
    if (node instanceof HTMLBRElement) yield [parent, index + 1];
    else if (node instanceof Text) {
      for (const match of node.data.matchAll(/\n/g)) yield [node, match.index + 1];
    } else yield* lineEnds(node);
  }
}

function contentsOf(element) {
  const range = new Range();
  range.selectNodeContents(element);
  return range;
}
