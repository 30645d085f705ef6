/**
 * One gesture acts once. The second click of a double click, a held key and a doubled shortcut do
 * nothing, because the first may have put something else under the pointer or the focus.
 * A control that is meant to be pressed in quick succession, such as a stepper, has `data-repeats`.
 * Gestures that begin outside Workstead's elements are the embedding page's, and are left alone.
 */

const DOUBLE_PRESS_MS = 500;
const ACTING_KEYS = ["Enter", " ", "Escape", "Delete"];
const TEXT_FIELD = "textarea, input:not([type=checkbox], [type=radio], [type=file])";

let firstClick = [];
let lastPress;

const isOurs = (path) => path.some((node) => node.localName?.startsWith("workstead-"));
const stepperIn = (path) => path.find((node) => node.hasAttribute?.("data-repeats"));
const watch = (type, listener) => addEventListener(type, listener, { capture: true });

function ignore(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

watch("mousedown", (event) => {
  const path = event.composedPath();
  lastPress = undefined;
  if (event.detail < 2) firstClick = path;
  // On the same thing, it selects text. On another, it would take the focus from a new dialog.
  else if (isOurs(firstClick) && path[0] !== firstClick[0]) event.preventDefault();
});

watch("click", (event) => {
  if (event.detail < 2 || !isOurs(firstClick)) return;
  const stepper = stepperIn(event.composedPath());
  if (!stepper || stepper !== stepperIn(firstClick)) ignore(event);
});

watch("keydown", (event) => {
  const path = event.composedPath();
  if (!isOurs(path) || stepperIn(path) || ["Control", "Meta"].includes(event.key)) return;
  const { key, repeat, timeStamp } = event;
  const isDoubled = lastPress?.key === key && timeStamp - lastPress.timeStamp < DOUBLE_PRESS_MS;
  if (isSave(event)) {
    if (repeat || isDoubled) return ignore(event);
  } else if (acts(key, path[0]) && (repeat || (isDoubled && lastPress.lostItsTarget))) {
    return ignore(event);
  }
  lastPress = (isSave(event) || ACTING_KEYS.includes(key)) && { key, timeStamp };
});

watch("input", () => (lastPress = undefined));

export const isSave = ({ key, ctrlKey, metaKey }) =>
  (ctrlKey || metaKey) && key?.toLowerCase() === "s";

/** Whether the key does something there, as opposed to typing or scrolling. */
function acts(key, target) {
  if (key === "Escape") return true;
  if (target.matches(TEXT_FIELD)) return key === "Enter" && target.localName === "input";
  return key === " " ? target.matches("button, input, summary") : ACTING_KEYS.includes(key);
}

/** Call it on moving the focus to a neighbour, which a doubled Enter was not meant for. */
export function ignoreDoubledKey() {
  if (lastPress) lastPress.lostItsTarget = true;
}
