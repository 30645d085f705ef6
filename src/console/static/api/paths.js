export const joinPath = (folder, name) => (folder ? `${folder}/${name}` : name);

export const WORKSPACE = "/v1/workspace";

export const conversationFiles = (id) => `/v1/conversations/${id}/workspace`;

/** Whether a write to `path` can have changed a project or a conversation. */
export const changesRecords = (path) =>
  /^\/v1\/(projects|conversations)(?!.*\/workspace\/)/.test(path);

/** Whether a write to `path` can have changed a knowledge base, a document or a share. */
export const changesDocuments = (path) => /^\/v1\/(knowledge|scopes)|\/(undo|redo)$/.test(path);

const FILES = `${WORKSPACE}/file`;

const PATHS_BY_KIND = {
  Project: (id) => [`/v1/projects/${id}`],
  Conversation: (id) => [`/v1/conversations/${id}`],
  Run: (id) => [`/v1/runs/${id}`, FILES],
  File: () => [FILES],
  Checkout: () => ["/v1/scopes"],
  Document: () => ["/v1/knowledge"],
  KnowledgeBase: () => ["/v1/knowledge"],
  Grant: () => ["/v1/knowledge"],
};

/** The paths that stand for an event of the feed, as if it were a write to them. */
export const pathsChangedBy = ({ type, subject }) =>
  Object.entries(PATHS_BY_KIND)
    .filter(([kind]) => type.startsWith(`workstead.${kind}`))
    .flatMap(([, paths]) => paths(subject));
