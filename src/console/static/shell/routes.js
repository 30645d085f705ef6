const VIEWS = {
  new: { tag: "workstead-draft", module: "../conversations/draft-view.js" },
  conversations: { tag: "workstead-conversation", module: "../conversations/conversation-view.js" },
  projects: { tag: "workstead-project", module: "../project-page/project-view.js" },
  runs: { tag: "workstead-run-view", module: "../runs/run-view.js" },
  archived: { tag: "workstead-archived", module: "../conversations/archived-view.js" },
  deleted: { tag: "workstead-deleted", module: "../conversations/deleted-view.js" },
  files: { tag: "workstead-files", module: "../files/files-view.js" },
  documents: { tag: "workstead-documents", module: "../documents/documents-view.js" },
  history: { tag: "workstead-history", module: "../history/history-view.js" },
};

/** Reads `#/name/id?params`. Anything unknown is a draft. */
export function currentRoute() {
  const [, name, id, query] = location.hash.match(/^#\/(\w+)(?:\/([\w-]+))?\/?(?:\?(.*))?$/) ?? [];
  return {
    name: Object.hasOwn(VIEWS, name) ? name : "new",
    id,
    params: new URLSearchParams(query),
  };
}

export async function createView(route, properties) {
  const { tag, module } = VIEWS[route.name];
  await import(module);
  return Object.assign(document.createElement(tag), { ...properties, route });
}
