import { ignoreDoubledKey } from "./gestures.js";

const CONTROL = "a[href], button, input, select, textarea, summary";

/**
 * Notes where the focus is. The returned function does nothing unless the focus has since fallen to
 * the page. Then it puts it back, or in the row that took the place of its own, or on what held it.
 */
export function rememberFocus() {
  const target = focused();
  const trail = [];
  for (let node = target; node && node !== document.body; node = parentOf(node))
    trail.push({ node, neighbours: [node.nextElementSibling, node.previousElementSibling] });

  return async () => {
    // Elements that were just added draw their controls in microtasks of their own.
    if (!target.isConnected) await new Promise((resolve) => setTimeout(resolve));
    if (!trail.length || focused() !== document.body || take(target)) return;
    ignoreDoubledKey();
    const { node: row, neighbours = [] } = trail.findLast(({ node }) => !node.isConnected) ?? {};
    const rows = neighbours.filter((other) => other?.isConnected && other.tagName === row.tagName);
    const column = row ? controlsIn(row).indexOf(target) : 0;
    if (rows.map(controlsIn).some((controls) => [controls[column], ...controls].some(take))) return;
    trail.slice(1).some(({ node }) => node.isConnected && takeAsContainer(node));
  };
}

function focused(root = document) {
  const element = root.activeElement;
  return element?.shadowRoot?.activeElement ? focused(element.shadowRoot) : element;
}

const parentOf = (node) => node.parentElement ?? node.parentNode?.host;

const controlsIn = (node) =>
  node.matches(CONTROL)
    ? [node]
    : [...(node.shadowRoot?.children ?? []), ...node.children].flatMap(controlsIn);

function take(element) {
  element?.focus({ preventScroll: true });
  return focused() === element;
}

/** Tab goes on from a container, though it does not stop at one. */
function takeAsContainer(element) {
  if (element.hasAttribute("tabindex")) return take(element);
  element.tabIndex = -1;
  const release = () => element.removeAttribute("tabindex");
  if (!take(element)) return release();
  element.addEventListener("blur", release, { once: true });
  return true;
}
