/** Unsaved edits by document id, each `{ record, content, text }`. They outlive a visit to another view. */
export const drafts = new Map();

addEventListener("beforeunload", (event) => {
  if (drafts.size) event.preventDefault();
});
