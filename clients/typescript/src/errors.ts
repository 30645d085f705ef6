/** The base error, and those that the client itself finds. The server's are in `generated`. */

import type { Problem } from "./generated/types.js";

export type ProblemFields = Pick<Problem, "status" | "code" | "detail"> & Partial<Problem>;

/** Whatever kept a call from succeeding. Each `code` has a subclass. */
export class WorksteadError extends Error {
  override name = "WorksteadError";
  /** 0 if no answer came. */
  readonly status: number;
  readonly code: string;
  readonly detail: string;
  /** The seconds that the server asked to wait. */
  readonly retryAfter: number | undefined;
  /** Finds the request in the server's log. */
  readonly requestId: string | undefined;

  /** @param problem The whole answer. Some codes add members, such as `conflicts`. */
  constructor(
    readonly problem: ProblemFields,
    headers: Headers = new Headers(),
  ) {
    super(`${problem.code}: ${problem.detail}`);
    this.status = problem.status;
    this.code = problem.code;
    this.detail = problem.detail;
    this.retryAfter = secondsToWait(headers.get("Retry-After"));
    this.requestId = headers.get("X-Request-ID") ?? undefined;
  }
}

/** A read's `if_none_match` or `if_modified_since` found nothing new. */
export class NotModified extends WorksteadError {
  override name = "NotModified";
}

/** The server could not be reached, or its answer did not arrive whole. */
export class ConnectionFailed extends WorksteadError {
  override name = "ConnectionFailed";

  /** @param systemCode Node's, like `ECONNREFUSED`. A browser gives none. */
  constructor(
    detail: string,
    readonly systemCode?: string,
  ) {
    super({ status: 0, code: "connection_failed", detail });
  }
}

/** The server was silent for longer than `timeout`. */
export class TimedOut extends ConnectionFailed {
  override name = "TimedOut";
}

/** The answer was lost, and a repeat could do harm. Check whether the change was made. */
export class OutcomeUnknown extends ConnectionFailed {
  override name = "OutcomeUnknown";
}

/** The server was restored from a backup, so positions seen before mean nothing in its log. */
export class FeedReplaced extends WorksteadError {
  override name = "FeedReplaced";

  constructor() {
    const detail = "The feed's source has changed. Read it again from position 0.";
    super({ status: 0, code: "feed_replaced", detail });
  }
}

/** `Retry-After` holds seconds, or from some proxies a date. */
function secondsToWait(header: string | null): number | undefined {
  if (!header) return undefined;
  const seconds = /^[\d.]+$/.test(header)
    ? Number(header)
    : (Date.parse(header) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}
