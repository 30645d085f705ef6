import { transfers } from "../transfers/transfers.js";
import { toastError } from "../ui/toast.js";
import { t } from "./strings.js";

const droppedPaths = new WeakMap();

/** A file's name, after those of its folders if it came in one. */
export const pathOf = (file) => droppedPaths.get(file) || file.webkitRelativePath || file.name;

/** Opens the system's file chooser, and calls `receive(files)` unless it is dismissed. */
export const chooseFiles = (receive) => choose(receive, { multiple: true });

/** Likewise for all the files under one folder. Browsers tell nothing of its empty folders. */
export const chooseFolder = (receive) => choose(receive, { webkitdirectory: true });

function choose(receive, options) {
  const deliver = transfers.untilEnded(receive);
  const input = Object.assign(document.createElement("input"), { type: "file", ...options });
  input.addEventListener("change", () => deliver([...input.files]));
  input.click();
}

/**
 * One listener for `dragover`, `dragleave` and `drop`, which marks its element `data-dropping`.
 * It calls `receive(files, emptyFolders)` with all that was dropped, at any depth.
 */
export const dropTarget = (receive) => (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  event.currentTarget.toggleAttribute("data-dropping", event.type === "dragover");
  if (event.type === "drop") readDrop(event.dataTransfer, transfers.untilEnded(receive));
};

async function readDrop({ items }, receive) {
  // The items can be read only during the event, so before the first wait.
  const dropped = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = { files: [], emptyFolders: [], unreadable: [] };
  for (const [entry, file] of dropped) {
    if (entry?.isDirectory) await collect(entry, found);
    else found.files.push(file);
  }
  receive(found.files, found.emptyFolders);
  const { length: count, 0: name } = found.unreadable;
  if (count) toastError(new Error(t("unreadable", { count, name })));
}

async function collect(entry, found) {
  const path = entry.fullPath.slice(1);
  try {
    if (entry.isFile) {
      const file = await new Promise((...settle) => entry.file(...settle));
      droppedPaths.set(file, path);
      found.files.push(file);
    } else {
      const children = await readChildren(entry.createReader());
      if (!children.length) found.emptyFolders.push(path);
      for (const child of children) await collect(child, found);
    }
  } catch {
    found.unreadable.push(path);
  }
}

/** Chromium gives 100 entries at a time. */
async function readChildren(reader) {
  const batch = await new Promise((...settle) => reader.readEntries(...settle));
  return batch.length ? batch.concat(await readChildren(reader)) : batch;
}
