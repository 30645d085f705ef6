import { changesDocuments } from "../api/paths.js";
import { distinctName } from "../projects/namesakes.js";
import { GLOBAL, ScopeClient } from "./scope-client.js";
import { t } from "./strings.js";

const LARGEST_PAGE = 500;

export const changesCatalog = (path) => changesDocuments(path) || path.startsWith("/v1/projects");

/** The user's own knowledge bases, those shared with them, and the scopes but the global one. */
export class Catalog {
  static async read(api) {
    const [own, shared, projects, withDocuments] = await Promise.all([
      everyItem(api, "/v1/knowledge"),
      everyItem(api, "/v1/knowledge", { shared: true }),
      everyItem(api, "/v1/projects"),
      everyItem(api, "/v1/scopes"),
    ]);
    // Only `/v1/scopes` has automatic projects and checkouts, and only if they hold documents.
    const scopes = new Map([
      ...projects.map(({ id, name, workdir_path: path }) => [
        id,
        { id, name, path, kind: "project" },
      ]),
      ...withDocuments.map(({ project_id: id, ...scope }) => [id, { id, ...scope }]),
    ]);
    scopes.delete(GLOBAL);
    return Object.assign(new Catalog(), {
      api,
      own,
      shared,
      scopes: labelled([...scopes.values()]),
    });
  }

  /** Where to start if the address names no base: the oldest one that is the user's to use. */
  get firstBase() {
    const first = this.own.at(-1) ?? this.shared.findLast(({ accepted }) => accepted);
    return first && { base: first.name, owner: first.owner };
  }

  /** Undefined for a base of the user's own, and for one that they have left or lost. */
  share({ base, owner }) {
    return this.shared.find((each) => each.name === base && each.owner === owner);
  }

  /** `owner` may be the user, as it is in a search's hits. */
  client({ base, owner, scope }) {
    if (!owner || owner === this.own[0]?.owner) owner = undefined;
    if (!scope || owner) scope = GLOBAL;
    const share = this.share({ base, owner });
    const listed = owner ? share : this.own.find(({ name }) => name === base);
    const name = listed?.title ?? base;
    const label = () =>
      owner ? t("sharedBase", { name, owner }) : `${name} · ${this.scopeLabel(scope)}`;
    return new ScopeClient(this.api, { base, owner, scope, access: share?.access, label });
  }

  scopeLabel(scope) {
    if (scope === GLOBAL) return t("global");
    return this.scopes.find(({ id }) => id === scope)?.label ?? t("unlistedScope");
  }
}

/** Projects of one name are told apart by their directories. */
function labelled(scopes) {
  const named = scopes.map((scope) => ({ ...scope, workdir_path: scope.path }));
  return named.map((scope) => {
    const { id, kind, name, path } = scope;
    const label = name ? distinctName(scope, named) : path;
    return { id, kind, label };
  });
}

async function everyItem(api, path, query) {
  const { items, next_cursor: cursor } = await api.get(path, { ...query, limit: LARGEST_PAGE });
  return cursor ? items.concat(await everyItem(api, path, { ...query, cursor })) : items;
}
