import { saveFile } from "../ui/save-file.js";
import { toastError } from "../ui/toast.js";
import { Transfer } from "./transfer.js";

/** Every upload and download of this tab, whichever view began it. Emits `change`. */
class Transfers extends EventTarget {
  #items = new Set();
  /** For each group, the promise of its last transfer. */
  #queues = new Map();
  #endings = 0;

  get items() {
    return [...this.#items];
  }

  /**
   * Queues an upload, and returns its `Transfer`.
   * - `name` is what the list calls it, and the optional `place`, `{ label, href }`, where it goes.
   * - `send({ replace, onProgress, signal })` makes the request. What it resolves to is kept as
   *   `result`. `added`, `replaced` and `unchanged` are shown in words.
   * - A `group`, which can be any value, is sent one at a time, so two files of one name never race.
   * - With `undo(result)`, taking the upload off the list takes the file back too.
   */
  upload(fields) {
    return this.#add({ direction: "upload", group: "upload", ...fields });
  }

  /** Saves the response that `request({ signal })` resolves to, as a file called `name`. */
  download({ name, place, request }) {
    const send = async ({ onProgress, signal }) =>
      saveFile(withProgress(await request({ signal }), onProgress), name);
    return this.#add({ direction: "download", group: "download", name, place, send });
  }

  /** Sends one that failed again, or one in conflict in place of what has its name. */
  retry(transfer) {
    if (!transfer.needsAttention) return;
    transfer.replace ||= transfer.status === "conflict";
    this.#enqueue(transfer);
  }

  retryFailed(group) {
    for (const each of this.#items) if (each.group === group && each.canRetry) this.retry(each);
  }

  /** Resolves, once a group has nothing left to send, to whether all of it arrived. */
  async settled(group) {
    while (this.#queues.has(group)) await this.#queues.get(group);
    return !this.items.some((each) => each.group === group && each.needsAttention);
  }

  /** Takes one off the list, and stops it if it is under way. */
  dismiss(transfer) {
    transfer.cancel();
    this.#items.delete(transfer);
    this.#changed();
  }

  /** Dismisses one, and calls its `undo` if it arrived. It stays listed if that fails. */
  async remove(transfer) {
    const { undo } = transfer;
    if (!undo) return this.dismiss(transfer);
    transfer.undo = null;
    // Once every byte has left, cancelling would not stop the server from keeping the file.
    if (transfer.status === "active" && transfer.progress === 1) await transfer.finished;
    try {
      if (transfer.status === "done") await undo(transfer.result);
      this.dismiss(transfer);
    } catch (error) {
      transfer.undo = undo;
      toastError(error);
    }
  }

  /** Wraps what receives files later, such as from a chooser, so that it does nothing after `end`. */
  untilEnded(receive) {
    const endings = this.#endings;
    return (...chosen) => endings === this.#endings && receive(...chosen);
  }

  /** For signing out: stops and forgets them all. */
  end() {
    for (const transfer of this.#items) this.dismiss(transfer);
    this.#queues.clear();
    this.#endings++;
  }

  #add(fields) {
    const transfer = new Transfer(fields, () => this.#changed());
    this.#items.add(transfer);
    this.#enqueue(transfer);
    return transfer;
  }

  #enqueue(transfer) {
    const { group } = transfer;
    transfer.wait();
    const finished = Promise.resolve(this.#queues.get(group))
      .then(() => transfer.run())
      .then(() => this.#queues.get(group) === finished && this.#queues.delete(group));
    this.#queues.set(group, (transfer.finished = finished));
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}

/** The same body, which reports how much of it has been read. */
function withProgress({ body, headers }, onProgress) {
  const total = Number(headers.get("Content-Length"));
  let received = 0;
  const transform = (chunk, output) => {
    received += chunk.length;
    if (total) onProgress(Math.min(received / total, 1));
    output.enqueue(chunk);
  };
  return new Response(body?.pipeThrough(new TransformStream({ transform })));
}

export const transfers = new Transfers();

// From elements that other pages embed too, and so cannot import this list.
addEventListener("workstead-download", ({ detail }) => transfers.download(detail));

addEventListener("beforeunload", (event) => {
  if (transfers.items.some(({ isPending }) => isPending)) event.preventDefault();
});
