import { toast, toastError } from "../ui/toast.js";
import { inOwnWords } from "./problems.js";
import { basePath } from "./scope-client.js";
import { t } from "./sharing-strings.js";

/** The owner's calls. A `uid` of null is everyone. */
export class Grants {
  #api;
  #path;

  constructor({ api, base }) {
    this.#api = api;
    this.#path = `${basePath(base)}/grants`;
  }

  page(cursor) {
    return this.#api.get(this.#path, { cursor }).catch(inOwnWords);
  }

  give(uid, access) {
    return this.#api.put(this.#pathOf(uid), { json: { access } }).catch(inOwnWords);
  }

  revoke(uid) {
    return this.#api.delete(this.#pathOf(uid)).catch(inOwnWords);
  }

  #pathOf(uid) {
    // A browser resolves these in a path, however they are encoded, and would ask for another one.
    if (uid === "." || uid === "..") throw new Error(t("invalidUid"));
    return uid === null ? this.#path : `${this.#path}/${encodeURIComponent(uid)}`;
  }
}

// The guest's actions. Each resolves to whether it was done.

export const accept = (api, share) => setAcceptance(api, "PUT", share);

/** Leaves a base, or declines its offer. It then goes from every list, hence the way back. */
export async function leave(api, share) {
  if (!(await setAcceptance(api, "DELETE", share))) return false;
  const [message, label] = share.accepted ? ["left", "undo"] : ["declined", "acceptAfterAll"];
  toast(t(message, share), { label: t(label), run: () => accept(api, share) });
  return true;
}

async function setAcceptance(api, method, { name, owner }) {
  try {
    await api
      .request(method, `${basePath(name)}/acceptance`, { query: { owner } })
      .catch((problem) => inOwnWords(problem, owner));
    return true;
  } catch (error) {
    toastError(error);
    return false;
  }
}
