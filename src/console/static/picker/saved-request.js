const PREFIX = "workstead.draft ";

/** The ids of requests that a picker in this page has made or taken over. */
const claimed = new Set();

/**
 * A picker's unanswered request, kept for after a reload. Session storage belongs to one tab and
 * ends with it, so drafts in other tabs are left alone.
 */
export class SavedRequest {
  #picker;
  #written;

  constructor(picker) {
    this.#picker = picker;
  }

  /** Keeps the draft's request with whose it is, or forgets it once its outcome is known. */
  async keep(api, { request, project, conversation }) {
    if (!request || conversation) return this.forget();
    if (this.#written?.request !== request) {
      this.forget();
      claimed.add(request.request_id);
      this.#written = { key: this.#key, request, project };
      write(this.#written);
    }
    const written = this.#written;
    written.uid ??= await userOf(api);
    if (written === this.#written) write(written);
  }

  forget() {
    const { key, request } = this.#written ?? {};
    this.#written = undefined;
    if (key && read(key)?.request.request_id === request.request_id) sessionStorage.removeItem(key);
  }

  /** Leaves the request for the next picker in this place. */
  release() {
    claimed.delete(this.#written?.request.request_id);
  }

  /** Whether an earlier picker in this place left a request. */
  get isWaiting() {
    const saved = read(this.#key);
    return Boolean(saved) && !claimed.has(saved.request.request_id);
  }

  /** Hands that request to `draft`, unless it is another user's, or `isWanted()` has turned false. */
  async resume(api, draft, isWanted) {
    const uid = await userOf(api);
    if (!isWanted() || !this.isWaiting) return;
    const saved = read(this.#key);
    if (!uid || !saved.uid) return draft.resume(saved, { isOwn: false });
    if (uid !== saved.uid) return;
    this.#written = saved;
    claimed.add(saved.request.request_id);
    draft.resume(saved, { isOwn: true });
  }

  /** Drops a request that nobody has taken over. */
  discardWaiting() {
    if (this.isWaiting) sessionStorage.removeItem(this.#key);
  }

  /** The same picker on the same page has the same key after a reload. */
  get #key() {
    const { id, baseUrl } = this.#picker;
    const pickers = [...this.#picker.getRootNode().querySelectorAll("workstead-picker")];
    const place = [baseUrl, location.pathname, id || pickers.indexOf(this.#picker)];
    return PREFIX + JSON.stringify(place);
  }
}

/** For asking for a new draft, and for signing out: a request holds a title and a project. */
export function forgetSavedRequests() {
  for (const key of Object.keys(sessionStorage))
    if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
}

/** A token does not show whose it is, and may be a new one after a reload. */
const userOf = (api) =>
  api.uid ??
  api.get("/v1/me").then(
    ({ uid }) => uid,
    () => undefined,
  );

// A browser may deny storage, as to a sandboxed frame. The draft then lasts as long as the page.
function read(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

function write(saved) {
  try {
    sessionStorage.setItem(saved.key, JSON.stringify(saved));
  } catch {
    // See `read`.
  }
}
