import { errorState, loadingState } from "./states.js";

/** One value that an element waits for. The latest load wins; the old value shows meanwhile. */
export class Loaded {
  value;
  #error;
  #host;
  #fetchValue;
  #latest;
  #reading;

  constructor(host, fetchValue) {
    this.#host = host;
    this.#fetchValue = fetchValue;
  }

  /** Resolves once `value` is at least as new as this call, even if another load overtakes it. */
  load() {
    return (this.#reading = this.#read(() => true));
  }

  /** For following changes: a value that is shown stays, unless the server says that it is gone. */
  refresh() {
    const isWorthShowing = (error) => !this.value || (error.isRefusal && error.status !== 429);
    return (this.#reading = this.#read(isWorthShowing));
  }

  async #read(isWorthShowing) {
    const attempt = (this.#latest = Symbol());
    const [{ value, reason }] = await Promise.allSettled([this.#fetchValue()]);
    if (attempt !== this.#latest) return this.#reading;
    if (reason && !isWorthShowing(reason)) return;
    this.value = value;
    this.#error = reason;
    this.#host.requestUpdate();
  }

  render(template) {
    if (this.#error) return errorState(this.#error, () => this.load());
    return this.value ? template(this.value) : loadingState();
  }
}
