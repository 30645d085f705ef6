import { t } from "./strings.js";

const project = ({ name, workdir_path }) => ({ icon: "folder", name, detail: workdir_path });

const conversation = ({ title, pinned, project }) => ({
  icon: pinned ? "pin" : "chat",
  name: title || t("untitled"),
  detail: [project.name, project.workdir_path].filter(Boolean).join(" · "),
});

const documentRow = ({ filename, knowledge_base, locked, deleted_at }) => ({
  icon: deleted_at ? "trash" : locked ? "lock" : "document",
  name: filename,
  detail: deleted_at ? t("inTrash", { base: knowledge_base }) : knowledge_base,
});

const projects = (query) => ({ path: "/v1/projects", query, row: project });
const conversations = (query) => ({ path: "/v1/conversations", query, row: conversation });

/** The lists of a past moment. An empty one shows only if it is `always` there. */
export const SECTIONS = {
  projects: { ...projects(), always: true },
  conversations: { ...conversations(), always: true },
  archivedConversations: conversations({ status: "archived" }),
  internalConversations: conversations({ internal: true }),
  runsAtWork: {
    path: "/v1/runs",
    query: { status: "running" },
    row: ({ id, label, workdir_path }) => ({
      icon: "spark",
      name: label ?? t("runActor", { id: id.slice(0, 8) }),
      detail: workdir_path,
    }),
  },
  bases: {
    path: "/v1/knowledge",
    row: ({ name, title }) => ({ icon: "book", name, detail: title }),
  },
  documents: {
    path: "/v1/scopes",
    row: (scope) => ({
      icon: "document",
      name: scope.name ?? scope.path ?? t("global"),
      detail: t(scope.trashed ? "withTrashed" : "documentCount", scope),
      scope,
    }),
  },
  deletedProjects: projects({ status: "deleted" }),
  deletedConversations: conversations({ status: "deleted" }),
  roots: {
    path: "/v1/workspace/visibility",
    row: ({ workdir_path }) => ({ icon: "folder", name: workdir_path }),
    always: true,
  },
};

async function readAll(get, path, query) {
  const items = [];
  let cursor;
  do {
    const page = await get(path, { ...query, cursor, limit: 500 });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

/** The rows of a scope's documents, which the API lists for one knowledge base at a time. */
export async function documentRows(get, { project_id, documents, trashed }) {
  const rows = [];
  for (const { name } of await readAll(get, "/v1/knowledge")) {
    const read = (list) =>
      readAll(get, `/v1/knowledge/${encodeURIComponent(name)}/${list}`, { project_id });
    if (documents) rows.push(...(await read("documents")).map(documentRow));
    if (trashed) rows.push(...(await read("trash")).map(documentRow));
  }
  return rows;
}
