const RESTING_MS = 400;
const LONGEST_AIM_MS = 2000;
// What a click did should show at once, though the hand has moved on.
const AFTER_CLICK_MS = 1000;
const CHECK_MS = 100;

/** The elements whose popup is open. */
export const popupHosts = new Set();

let pointer = { path: [] };
let releasedAt = -Infinity;

for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel", "pointerout"])
  addEventListener(type, note, { capture: true, passive: true });

function note(event) {
  const isGone = ["pointercancel", "pointerout"].includes(event.type);
  if (event.type === "pointerup") releasedAt = Date.now();
  pointer = { path: isGone ? [] : event.composedPath(), isDown: event.buttons > 0, at: Date.now() };
}

/**
 * Resolves when the rows in `host` may move: no button is held on one, no menu of one is open, and
 * the pointer is not on its way to one.
 */
export async function untilNotAimedAt(host) {
  const since = Date.now();
  while (host.isConnected && isAimedAt(host, since))
    await new Promise((resolve) => setTimeout(resolve, CHECK_MS));
}

function isAimedAt(host, since) {
  if ([...popupHosts].some((other) => isInside(other, host))) return true;
  if (!pointer.path.includes(host)) return false;
  const now = Date.now();
  const isMoving = now - pointer.at < RESTING_MS && now - releasedAt > AFTER_CLICK_MS;
  return pointer.isDown || (isMoving && now - since < LONGEST_AIM_MS);
}

function isInside(element, host) {
  const outer = element.getRootNode().host;
  return outer === host || (outer !== undefined && isInside(outer, host));
}
