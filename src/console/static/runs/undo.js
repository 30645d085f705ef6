import { newRequestId } from "../api/request-id.js";

/**
 * One undo of a `selection` of a run, from its preview to its result. It keeps one `request_id`,
 * so it happens once however often it is sent.
 */
export class Undo {
  /** `skip` or `overwrite`: what to do about the conflicts that the preview names. */
  choice = "skip";
  /** Whether a request went unanswered. It may have been carried out, so it is repeated as it was. */
  isUnconfirmed = false;
  #request = { request_id: newRequestId() };
  #post;

  constructor(post, selection) {
    this.#post = (fields) => post({ ...selection, ...fields });
  }

  /** Resolves to the dry run of each choice. `overwrite` is there only if it would do more. */
  async preview() {
    const dryRun = (on_conflict) => this.#post({ dry_run: true, on_conflict });
    const skip = await dryRun("skip");
    // Nothing can be overwritten while some of what the run found is gone.
    const mayOverwrite =
      skip.conflicts.length && skip.conflicts.every(({ reason }) => reason !== "history_expired");
    const overwrite = mayOverwrite && (await dryRun("overwrite"));
    if (overwrite && overwrite.conflicts.length < skip.conflicts.length) return { skip, overwrite };
    this.choice = "skip";
    return { skip };
  }

  /** Resolves to the new run, or to null if there are conflicts that the preview did not show. */
  async carryOut(preview) {
    if (!this.isUnconfirmed) {
      const shown = new Set(preview.skip.conflicts.map(({ path }) => path));
      if (shown.size) {
        const { conflicts } = await this.#post({ dry_run: true, on_conflict: "skip" });
        if (conflicts.some(({ path }) => !shown.has(path))) return null;
      }
      this.#request.on_conflict = shown.size ? this.choice : "refuse";
    }
    try {
      return await this.#post(this.#request);
    } catch (error) {
      // These refusals come before the server looks for the first request.
      if (![401, 403, 429].includes(error.status)) this.isUnconfirmed = !error.isRefusal;
      if (error.code === "undo_conflict") return null;
      throw error;
    }
  }
}
