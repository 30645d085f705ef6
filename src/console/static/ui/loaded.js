import { errorState, loadingState } from "./states.js";

/** One value that an element waits for. The latest load wins; the old value shows meanwhile. */
export class Loaded {
  value;
  #error;
  #host;
  #fetchValue;
  #latest;

  constructor(host, fetchValue) {
    this.#host = host;
    this.#fetchValue = fetchValue;
  }

  load() {
    return this.#read(() => true);
  }

  /** For following changes: a value that is shown stays, unless the server says that it is gone. */
  refresh() {
    return this.#read((error) => !this.value || (error.isRefusal && error.status !== 429));
  }

  async #read(isWorthShowing) {
    const attempt = (this.#latest = Symbol());
    const [{ value, reason }] = await Promise.allSettled([this.#fetchValue()]);
    if (attempt !== this.#latest || (reason && !isWorthShowing(reason))) return;
    this.value = value;
    this.#error = reason;
    this.#host.requestUpdate();
  }

  render(template) {
    if (this.#error) return errorState(this.#error, () => this.load());
    return this.value ? template(this.value) : loadingState();
  }
}
