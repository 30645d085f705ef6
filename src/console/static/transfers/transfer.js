const CONFLICTS = ["path_exists", "document_exists"];

/**
 * One upload or download. Its `status` is `waiting`, `active`, `done`, `conflict` or `failed`.
 * `transfers.js` lists the fields that it is made from.
 */
export class Transfer {
  status = "waiting";
  progress = 0;
  error = null;
  result;
  replace = false;
  #cancellation = new AbortController();
  #onChange;

  constructor(fields, onChange) {
    Object.assign(this, fields);
    this.#onChange = onChange;
  }

  get isPending() {
    return this.status === "waiting" || this.status === "active";
  }

  get needsAttention() {
    return this.status === "conflict" || this.status === "failed";
  }

  /** A file that is too large or unreadable would only be refused again. */
  get canRetry() {
    return this.status === "failed" && ![413, 415, 422].includes(this.error.status);
  }

  wait() {
    this.#set({ status: "waiting", error: null });
  }

  cancel() {
    this.#cancellation.abort();
  }

  /** Never rejects. */
  async run() {
    const { signal } = this.#cancellation;
    if (signal.aborted) return;
    const onProgress = (progress) => this.#set({ progress });
    this.#set({ status: "active", progress: 0 });
    try {
      const result = await this.send({ replace: this.replace, onProgress, signal });
      this.#set({ status: "done", result });
    } catch (error) {
      const conflict = CONFLICTS.includes(error.code) && !this.replace;
      this.#set({ status: conflict ? "conflict" : "failed", error });
    }
  }

  #set(changes) {
    Object.assign(this, changes);
    this.#onChange();
  }
}
