import { html, live, nothing } from "../vendor/lit.js";
import { GLOBAL } from "./scope-client.js";
import { t } from "./strings.js";

// The address can name what is not listed. It gets an option too, or a select would show its first.

/** Calls `choose({ base, owner, scope })`. */
export function baseChooser({ own, shared }, client, choose) {
  // A base's name has no slash, and a uid may.
  const key = (base, owner) => (owner ? `${base}/${owner}` : base);
  const chosen = key(client.base, client.owner);
  const mine = own.map(({ name, title }) => [name, title ?? name]);
  const theirs = shared
    .filter(({ accepted }) => accepted)
    .map(({ name, title, owner }) => [
      key(name, owner),
      t("sharedBase", { name: title ?? name, owner }),
    ]);
  const isListed = [...mine, ...theirs].some(([value]) => value === chosen);
  const change = ({ target }) => {
    const [base, ...owner] = target.value.split("/");
    choose({ base, owner: owner.join("/"), scope: client.scope });
  };
  return html`
    <label class="field">
      ${t("base")}
      <select @change=${change}>
        ${isListed ? nothing : options([[chosen, client.isOwn ? client.base : client.label()]], chosen)}
        ${theirs.length ? group(t("ownBases"), mine, chosen) : options(mine, chosen)}
        ${group(t("sharedBases"), theirs, chosen)}
      </select>
    </label>
  `;
}

/** Calls `choose({ base, scope })`. */
export function scopeChooser(catalog, { base, scope }, choose) {
  const isListed = scope === GLOBAL || catalog.scopes.some(({ id }) => id === scope);
  const ungrouped = isListed ? [GLOBAL] : [GLOBAL, scope];
  const ofKind = (kind) =>
    catalog.scopes.filter((each) => each.kind === kind).map(({ id, label }) => [id, label]);
  return html`
    <label class="field">
      ${t("scope")}
      <select @change=${({ target }) => choose({ base, scope: target.value })}>
        ${options(
          ungrouped.map((id) => [id, catalog.scopeLabel(id)]),
          scope,
        )}
        ${["project", "checkout"].map((kind) => group(t(`scopes.${kind}`), ofKind(kind), scope))}
      </select>
    </label>
  `;
}

/** `choices` are pairs of a value and its label. */
export const options = (choices, chosen) =>
  choices.map(
    ([value, label]) =>
      html`<option value=${value} .selected=${live(value === chosen)}>${label}</option>`,
  );

const group = (label, choices, chosen) =>
  choices.length ? html`<optgroup label=${label}>${options(choices, chosen)}</optgroup>` : nothing;
