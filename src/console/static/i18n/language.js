import everyday from "./everyday-strings.js";

const root = document.documentElement;

/** Emits `change`. The page's `lang` decides, so an embedded picker follows its host. */
export const languageChanges = new EventTarget();

new MutationObserver(() => languageChanges.dispatchEvent(new Event("change"))).observe(root, {
  attributeFilter: ["lang"],
});

export const language = () => (root.lang.toLowerCase().startsWith("zh") ? "zh" : "en");

/**
 * Makes `t(key, values)` from `{ en, zh }`. A string's `{name}` is filled from `values`.
 * A missing string shows as its English or its key, since a newer server may send new words.
 */
export function translator(strings) {
  const t = (key, values = {}) =>
    (strings[language()][key] ?? strings.en[key] ?? everyday[language()][key] ?? key).replace(
      /\{(\w+)\}/g,
      (_, name) => values[name],
    );
  t.has = (key) => Object.hasOwn(strings.en, key);
  t.strings = strings;
  return t;
}
