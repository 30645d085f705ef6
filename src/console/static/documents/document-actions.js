import { transfers } from "../transfers/transfers.js";
import { ask } from "../ui/questions.js";
import { toast, toastError } from "../ui/toast.js";
import { t } from "./strings.js";

export const LONGEST_FILENAME = 1024;

/** Makes a Markdown document, and opens it to edit. It cannot be empty, so it gets a heading. */
export async function create(client) {
  let record;
  const submit = async (name) => {
    const title = name.replace(/\.md$/i, "");
    record = await client.create(`${title}.md`, `# ${title}\n`);
  };
  if (await ask({ heading: t("newDocument"), label: t("filename"), action: t("create"), submit })) {
    location.hash = client.href({ id: record.id, new: 1 });
  }
}

export const rename = (client, { id, filename }) =>
  ask({
    heading: t("renameHeading"),
    label: t("filename"),
    value: filename,
    maxLength: LONGEST_FILENAME,
    action: t("rename"),
    submit: (filename) => client.rename(id, filename),
  });

export function downloadOriginal(client, { id, filename }) {
  transfers.download({ name: filename, request: (options) => client.original(id, options) });
}

/** A version is Markdown, whatever kind of file the original is. */
export function downloadVersion(client, { id, filename }, { version, number }) {
  const name = `${filename.replace(/\.md$/i, "")}.v${number}.md`;
  transfers.download({ name, request: (options) => client.markdown(id, version, options) });
}

/** Resolves to whether it was done. */
export async function revert(client, { id }, { version, number }) {
  try {
    await client.revert(id, version);
    toast(t("reverted", { number }));
    return true;
  } catch (error) {
    toastError(error);
    return false;
  }
}
