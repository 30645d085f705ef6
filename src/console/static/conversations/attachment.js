import { conversationFiles } from "../api/paths.js";
import { pathOf } from "../files/choosing.js";

/**
 * The `name`, `send` and `undo` of the transfer that attaches `file` through `picker`.
 * Undoing it moves the file to the trash, or puts back the one that it replaced.
 */
export function attachment(api, picker, file) {
  const root = () => conversationFiles(picker.conversation.id);
  const query = { path: pathOf(file) };
  let replaced;

  async function send({ replace, ...options }) {
    if (replace) replaced ??= await readPresent().catch(unlessMissing);
    return picker.attach(file, { ...options, ...query, overwrite: replace });
  }

  const readPresent = async () => (await api.request("GET", `${root()}/file`, { query })).blob();

  function undo({ modified_at }) {
    // What someone has written there since is not the attachment.
    const headers = { "If-Unmodified-Since": new Date(modified_at).toUTCString() };
    if (!replaced) return api.delete(`${root()}/entry`, query, { headers }).catch(unlessMissing);
    const overwriting = { ...query, overwrite: true };
    return api.put(`${root()}/file`, { query: overwriting, body: replaced, headers });
  }

  return { name: query.path, send, undo };
}

function unlessMissing(error) {
  if (error.code !== "path_not_found") throw error;
}
