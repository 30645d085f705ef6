import { ask, confirm } from "../ui/questions.js";
import { toast, toastError } from "../ui/toast.js";
import { LONGEST_FILENAME } from "./document-actions.js";
import { t } from "./strings.js";

// Each of these resolves to whether the document moved.

export async function trash(client, record) {
  try {
    await client.trash(record.id);
    toast(t("trashed", record), { label: t("undo"), run: () => restore(client, record) });
    return true;
  } catch (error) {
    toastError(error);
    return false;
  }
}

export async function restore(client, record) {
  const restoreAs = async (filename) =>
    toast(t("restored", await client.restore(record.id, filename)));
  try {
    await restoreAs();
    return true;
  } catch (error) {
    if (error.code === "document_exists") return askForName(record, restoreAs);
    toastError(error);
    return false;
  }
}

export function purge(client, record) {
  return confirm({
    heading: t("purgeQuestion", record),
    message: t("purgeWarning"),
    action: t("purge"),
    danger: true,
    submit: () => client.purge(record.id),
  });
}

async function askForName(record, submit) {
  const filename = await ask({
    heading: t("restoreBeside"),
    message: t("nameTaken", record),
    label: t("filename"),
    value: record.filename.replace(/(\.[^.]*)?$/, " (2)$1"),
    maxLength: LONGEST_FILENAME,
    action: t("restore"),
    submit,
  });
  return filename !== null;
}
