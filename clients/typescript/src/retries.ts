/** When a failed request may be sent again, and how soon. */

import { ConnectionFailed, OutcomeUnknown, WorksteadError } from "./errors.js";

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 8_000;
/** Asked to wait longer than this, a call fails instead, and its caller decides. */
export const LONGEST_WAIT_MS = 120_000;

/** What Node says when it could not connect. A browser gives no reason. */
const NEVER_CONNECTED = new Set(["ECONNREFUSED", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"]);

/** The same request may succeed later. */
export function isTransient(error: unknown): error is WorksteadError {
  if (error instanceof ConnectionFailed) return true;
  if (!(error instanceof WorksteadError) || error.code === "history_damaged") return false;
  return [429, 502, 503, 504].includes(error.status);
}

/** The server is known not to have acted, so even a change without a `request_id` can go again. */
export function hadNoEffect(error: unknown): boolean {
  if (error instanceof ConnectionFailed) return NEVER_CONNECTED.has(error.systemCode ?? "");
  if (!(error instanceof WorksteadError)) return false;
  return error.status === 429 || error.code === "busy" || error.code === "issuer_unavailable";
}

/** The error for a change that may have been made. Workstead's own keeps its class. */
export function notRepeated(error: WorksteadError): WorksteadError {
  if (!(error instanceof ConnectionFailed) && error.code !== "unexpected_answer") return error;
  return new OutcomeUnknown(
    `The change may have been made, so it was not repeated. ${error.detail}`,
  );
}

/** Doubles with each failure, at random so that clients spread out, and honours `Retry-After`. */
export function delayAfter(failures: number, error?: unknown): number {
  const backOff = Math.min(FIRST_DELAY_MS * 2 ** failures, LONGEST_DELAY_MS);
  const asked = error instanceof WorksteadError ? (error.retryAfter ?? 0) * 1000 : 0;
  return Math.max(asked, backOff * (0.5 + Math.random() / 2));
}

/** `crypto.randomUUID` is missing on plain-http pages, and `crypto` itself in Node 18. */
export function newRequestId(): string {
  const words = globalThis.crypto
    ? [...crypto.getRandomValues(new Uint32Array(4))]
    : Array.from({ length: 4 }, () => Math.floor(Math.random() * 2 ** 32));
  return words.map((word) => word.toString(16).padStart(8, "0")).join("");
}
