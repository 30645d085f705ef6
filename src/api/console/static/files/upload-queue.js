import { explain } from "../i18n/problems.js";
import { toastError } from "../ui/toast.js";

let unfinished = 0;

addEventListener("beforeunload", (event) => {
  if (unfinished) event.preventDefault();
});

/** Runs a list's uploads one at a time, even after the list has left the page. */
export class UploadQueue {
  #host;
  #last;

  constructor(host) {
    this.#host = host;
  }

  /** `send()` must not reject. */
  add(send) {
    unfinished++;
    this.#last = Promise.resolve(this.#last)
      .then(send)
      .finally(() => unfinished--);
  }

  /** Also waits for uploads that are added meanwhile. */
  async drained() {
    const last = this.#last;
    await last;
    if (last !== this.#last) await this.drained();
  }

  /** Tells of a failure that the list can no longer show. */
  reportIfUnseen(file, error) {
    if (!this.#host.isConnected) toastError(new Error(`${file.name}: ${explain(error)}`));
  }
}
