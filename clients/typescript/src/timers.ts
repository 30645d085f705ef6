/** Waiting. */

/** `setTimeout` fires at once when it is given more. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type Timer = ReturnType<typeof setTimeout>;

/** A timer that does not keep a Node process alive. */
export function backgroundTimer(callback: () => void, ms: number): Timer {
  const timer = setTimeout(callback, Math.min(ms, LONGEST_TIMER_MS));
  (timer as unknown as { unref?(): void }).unref?.();
  return timer;
}

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = setTimeout(end, Math.min(ms, LONGEST_TIMER_MS));
    signal?.addEventListener("abort", end);

    function end(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    }
  });
}
