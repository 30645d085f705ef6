import { joinPath } from "../api/paths.js";
import { transfers } from "../transfers/transfers.js";
import { ask, confirm } from "../ui/questions.js";
import { toast, toastError } from "../ui/toast.js";
import { pathOf } from "./choosing.js";
import { nameOf, parentOf } from "./paths.js";
import { t } from "./strings.js";

/** What a person does to the files of a `browser`, with the questions and messages that go with it. */
export class FileActions {
  #browser;

  constructor(browser) {
    this.#browser = browser;
  }

  get #store() {
    return this.#browser.store;
  }

  upload(folder, files, emptyFolders = []) {
    const place = this.#browser.placeOf(folder);
    const paths = [];
    const queue = (name, send) => {
      const path = joinPath(folder, name);
      paths.push(path);
      transfers.upload({ name, place, send: (options) => send(path, options) });
    };
    for (const file of files)
      queue(pathOf(file), (path, options) => this.#store.write(path, file, options));
    for (const name of emptyFolders)
      queue(name, (path, { signal }) => this.#store.makeFolder(path, { signal }));
    this.#browser.reveal(folder, paths);
  }

  makeFolder(folder) {
    return ask({
      heading: t("newFolder"),
      label: t("folderName"),
      action: t("create"),
      submit: async (name) => {
        const made = await this.#store.makeFolder(joinPath(folder, name));
        toast(t("made", made));
        this.#show(made);
      },
    });
  }

  rename({ path, name }) {
    return ask({
      heading: t("renameName", { name }),
      label: t("name"),
      value: name,
      action: t("rename"),
      submit: (typed) =>
        typed === name || this.#moveWithUndo(path, joinPath(parentOf(path), typed), "renamed"),
    });
  }

  moveInto({ path, name }, folder) {
    return this.#moveWithUndo(path, joinPath(folder, name), "moved");
  }

  async #moveWithUndo(from, to, message) {
    const moved = await this.#move(from, to);
    const run = () => this.#move(moved.path, from).catch(toastError);
    toast(t(message, moved), { label: t("undo"), run });
  }

  async #move(from, to) {
    const moved = await this.#store.move(from, to);
    this.#browser.followMove(from, moved.path);
    this.#show(moved);
    return moved;
  }

  #show({ path }) {
    this.#browser.reveal(parentOf(path), [path]);
  }

  async delete({ path, name }) {
    const trashed = await this.#store.delete(path);
    this.#browser.setOpen(path, false);
    const run = () => this.restore(trashed).catch(toastError);
    toast(t("trashed", { name }), trashed && { label: t("undo"), run });
  }

  /** Asks for another path if its own is taken. */
  async restore(item) {
    try {
      await this.#restoreAt(item);
    } catch (error) {
      if (error.code !== "path_exists") throw error;
      await this.restoreElsewhere(item, t("pathTaken", item));
    }
  }

  restoreElsewhere(item, message) {
    // The mark goes before a file's extension.
    const end = item.kind === "file" ? /(?<=[^/])\.[^./]+$|$/ : /$/;
    return ask({
      heading: t("restoreName", { name: nameOf(item.path) }),
      message,
      label: t("path"),
      value: item.path.replace(end, (extension) => ` (${t("restoredMark")})${extension}`),
      action: t("restore"),
      submit: (path) => this.#restoreAt(item, path),
    });
  }

  async #restoreAt({ id }, path) {
    const restored = await this.#store.restore(id, path);
    toast(t("restored", restored));
    this.#show(restored);
  }

  purge({ id, path }) {
    const heading = t("purgeName", { name: nameOf(path) });
    return destroy(heading, "purgeHint", "purge", () => this.#store.purge(id));
  }

  /** What is deleted while the question is open stays. */
  async emptyTrash() {
    const items = await this.#store.allTrashed();
    const unlessGone = (error) => error.status === 404 || Promise.reject(error);
    return destroy(
      t("emptyTrashCount", { count: items.length }),
      "purgeHint",
      "purge",
      async () => {
        for (const { id } of items) await this.#store.purge(id).catch(unlessGone);
      },
    );
  }

  forget({ path }) {
    const name = nameOf(path);
    return destroy(t("forgetName", { name }), "forgetHint", "forget", async () => {
      await this.#store.forget(path);
      toast(t("forgotten", { name }));
    });
  }

  /** The API goes back by an upload. For a deleted file, what has its path since is another file. */
  goBack(file, { deleted }) {
    const send = async ({ replace, signal, onProgress }) => {
      replace ||= !deleted;
      const content = await (await this.#store.read(file, { signal })).blob();
      await this.#store.write(file.path, content, { replace, signal, onProgress });
      return replace ? "replaced" : "added";
    };
    const place = this.#browser.placeOf(parentOf(file.path));
    transfers.upload({ name: nameOf(file.path), place, send });
  }
}

const destroy = (heading, hint, action, submit) =>
  confirm({ heading, message: t(hint), action: t(action), danger: true, submit });
