/** One try at a request: its time-out, its cancellation, and the reading of its answer. */

import { ConnectionFailed, TimedOut } from "./errors.js";
import { backgroundTimer, type Timer } from "./timers.js";

export class Attempt {
  readonly #controller = new AbortController();
  readonly #cancel = () => this.abort(this.callersSignal?.reason);
  #timer: Timer | undefined;
  #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  #stopWaiting: (() => void) | undefined;

  constructor(
    private readonly description: string,
    private readonly timeout: number,
    private readonly callersSignal?: AbortSignal,
  ) {
    callersSignal?.throwIfAborted();
    callersSignal?.addEventListener("abort", this.#cancel);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Waits for the server. The clock runs only here, so a slow reader never times out. */
  async waitFor<T>(answer: Promise<T>, extraMs = 0): Promise<T> {
    this.startClock(extraMs);
    try {
      return await new Promise((resolve, reject) => {
        this.#stopWaiting = reject;
        answer.then(resolve, reject);
        this.signal.throwIfAborted();
      });
    } catch (error) {
      this.end();
      if (this.signal.aborted) throw this.signal.reason;
      // Node says only "fetch failed", and keeps the reason in `cause`. That can hold the bytes of
      // an answer, and so a token, so only its message and code are passed on.
      const { message, code } = ((error as Error).cause ?? error) as Error & { code?: string };
      throw new ConnectionFailed(`${this.description} failed: ${message || code}`, code);
    } finally {
      this.stopClock();
    }
  }

  /** The answer's body as it arrives. The attempt ends with it. */
  body(response: Response): ReadableStream<Uint8Array> {
    const reader = (this.#reader = response.body?.getReader());
    return new ReadableStream(
      {
        pull: async (controller) => {
          const chunk = reader && (await this.waitFor(reader.read())).value;
          if (chunk) return controller.enqueue(chunk);
          this.end();
          controller.close();
        },
        cancel: (reason) => this.abort(reason),
      },
      { highWaterMark: 0 },
    );
  }

  startClock(extraMs = 0): void {
    this.stopClock();
    const message = `${this.description} had no answer for ${this.timeout} ms.`;
    this.#timer = backgroundTimer(() => this.abort(new TimedOut(message)), this.timeout + extraMs);
  }

  stopClock(): void {
    clearTimeout(this.#timer);
  }

  /** Node's `fetch` can stop hearing its signal after a garbage collection, so this acts too. */
  abort(reason?: unknown): void {
    this.#stopWaiting?.();
    this.#reader?.cancel().catch(() => {});
    this.#controller.abort(reason);
    this.end();
  }

  /** One signal may serve thousands of calls, so each takes its listener off. */
  private end(): void {
    this.stopClock();
    this.callersSignal?.removeEventListener("abort", this.#cancel);
  }
}
