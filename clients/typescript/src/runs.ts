/** Starting a run, keeping it alive, and finishing it. */

import type { Workstead } from "./client.js";
import type { Files } from "./files.js";
import { InternalError } from "./generated/errors.js";
import {
  RunsResource,
  type RunsRenewOptions,
  type RunsStartOptions,
  type RunsStepOptions,
  type RunsUndoOptions,
} from "./generated/resources.js";
import type { Run, StartedRun, Step, UndoneRun, UndoPreview } from "./generated/types.js";
import type { CallOptions } from "./request.js";
import { isTransient } from "./retries.js";
import { backgroundTimer, type Timer } from "./timers.js";
import type { Transport } from "./transport.js";

declare global {
  // So that these types also load in a project whose `lib` knows nothing of `await using`.
  interface SymbolConstructor {
    readonly asyncDispose: unique symbol;
  }
}

/** Where the language lacks the symbol, this is the one that bundlers put in its place. */
const asyncDispose: typeof Symbol.asyncDispose = (Symbol.asyncDispose ??
  Symbol.for("Symbol.asyncDispose")) as typeof Symbol.asyncDispose;

const RENEW_AGAIN_MS = 5_000;

type Work<T> = (run: ActiveRun) => T | Promise<T>;

export class Runs extends RunsResource {
  constructor(
    transport: Transport,
    private readonly client: Workstead,
  ) {
    super(transport);
  }

  /** Start a run. End it with its `finish`, or by declaring it with `await using`. */
  override start(conversationId: string, options?: RunsStartOptions): Promise<ActiveRun>;
  /** Do `work` as a run, which is kept alive meanwhile, and finished even if `work` throws. */
  override start<T>(conversationId: string, work: Work<T>): Promise<T>;
  override start<T>(conversationId: string, options: RunsStartOptions, work: Work<T>): Promise<T>;
  override async start<T>(
    conversationId: string,
    options: RunsStartOptions | Work<T> = {},
    work?: Work<T>,
  ): Promise<ActiveRun | T> {
    if (typeof options === "function") return this.start(conversationId, {}, options);
    const run = new ActiveRun(
      await super.start(conversationId, options),
      this.client,
      options.expires_in,
    );
    if (!work) return run;
    run.keepAlive();
    let result: T;
    try {
      result = await work(run);
    } catch (error) {
      await run.finish().catch(() => {}); // The work's error says more, and the run will expire.
      throw error;
    }
    await run.finish();
    return result;
  }

  /** Say what an undo would do. */
  override undo(runId: string, options: RunsUndoOptions & { dry_run: true }): Promise<UndoPreview>;
  /** Take a run's changes back, as a new run. */
  override undo(runId: string, options?: RunsUndoOptions & { dry_run?: false }): Promise<UndoneRun>;
  override undo(runId: string, options?: RunsUndoOptions): Promise<UndoneRun | UndoPreview>;
  override undo(runId: string, options?: RunsUndoOptions): Promise<UndoneRun | UndoPreview> {
    return super.undo(runId, options);
  }
}

export interface ActiveRun extends StartedRun {}

/** A run that this program started. Its fields follow each renewal, and the finish. */
export class ActiveRun {
  readonly #token: string;
  readonly #starter: Workstead;
  readonly #expiresIn: number | undefined;
  readonly #finishing = new AbortController();
  #renewal: Timer | undefined;

  constructor({ token, ...fields }: StartedRun, starter: Workstead, expiresIn?: number) {
    Object.assign(this, fields);
    this.#token = token;
    this.#starter = starter;
    this.#expiresIn = expiresIn;
  }

  /** Give the agent this, and no other. Logging the run leaves it out. */
  get token(): string {
    return this.#token;
  }

  /** A client with the run's token. */
  get client(): Workstead {
    return this.#starter.withToken(this.#token);
  }

  /** The workdir, reached with the run's token. */
  get files(): Files {
    return this.client.files(this.conversation_id as string);
  }

  /** Take a snapshot on the way, which an undo can go back to. */
  step(options: RunsStepOptions = {}): Promise<Step> {
    return this.client.runs.step(this.id, options);
  }

  /** Give it `expires_in` seconds from now, or as many as it started with. */
  async renew(options: RunsRenewOptions = {}): Promise<Run> {
    return this.#update(
      await this.#starter.runs.renew(this.id, { expires_in: this.#expiresIn, ...options }),
    );
  }

  /** Renew the run until `finish`. This never keeps the process from ending. */
  keepAlive(): void {
    if (this.#renewal !== undefined) return;
    const expiresAt = Date.parse(this.expires_at);
    // Both times are the server's. A subagent's run may have been given less than it asked for.
    const granted = expiresAt - Date.parse(this.started_at);
    const every = Math.min(granted, (this.#expiresIn ?? Infinity) * 1000, 3_600_000) / 3;
    this.#renewIn(Math.min(every, (expiresAt - Date.now()) / 3), every);
  }

  /** Take the last snapshot, and end the token. Repeating it is harmless. */
  async finish(options: CallOptions = {}): Promise<Run> {
    this.#finishing.abort();
    clearTimeout(this.#renewal);
    return this.#update(await this.#starter.runs.finish(this.id, options));
  }

  /** `await using` reads this at the start of its block, which is the only sign that it gives. */
  get [asyncDispose](): () => Promise<void> {
    this.keepAlive();
    return async () => void (await this.finish());
  }

  #update(run: Run): Run {
    // A renewal's answer can arrive after the finish's.
    if (run.version >= this.version) Object.assign(this, run);
    return run;
  }

  #renewIn(delay: number, every: number): void {
    if (this.#finishing.signal.aborted) return;
    this.#renewal = backgroundTimer(() => this.#renewOnTime(every), Math.max(delay, 0));
  }

  async #renewOnTime(every: number): Promise<void> {
    const { signal } = this.#finishing;
    try {
      // No retries within the call, since its wait between them would keep the process alive.
      await this.renew({ signal, timeout: Math.max(every, 1000), retries: 0 });
      this.#renewIn(every, every);
    } catch (error) {
      // After any other error the run is over, and the next call with its token says so.
      if (error instanceof InternalError || isTransient(error)) {
        const asked = (error.retryAfter ?? 0) * 1000;
        this.#renewIn(Math.max(asked, Math.min(every / 4, RENEW_AGAIN_MS)), every);
      }
    }
  }
}
