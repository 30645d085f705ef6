/** Follows the event feed across lost connections. */

import type { Download } from "./download.js";
import { FeedReplaced } from "./errors.js";
import { unexpectedAnswer } from "./problems.js";
import type { CallOptions, Route } from "./request.js";
import { delayAfter, isTransient } from "./retries.js";
import { sleep } from "./timers.js";
import type { Transport } from "./transport.js";

/** An idle stream sends a comment every 15 seconds, so after this long the connection is dead. */
const SILENCE_MS = 45_000;

interface Positioned {
  position: string;
  source: string;
}

/** The first connection fails as any call does. After it, an outage of any length is waited out. */
export async function* follow<Event extends Positioned>(
  transport: Transport,
  route: Route,
  args: CallOptions,
): AsyncGenerator<Event, void> {
  let last: Event | undefined;
  let connected = false;
  for (let failures = 0; ; failures++) {
    let failure: unknown;
    try {
      const resumed = {
        ...args,
        timeout: args.timeout ?? SILENCE_MS,
        ...(last && { after: last.position }),
      };
      const stream = await transport.send(route, resumed, eventStream);
      if (!stream) return;
      connected = true;
      failures = 0;
      for await (const data of messages(stream)) {
        args.signal?.throwIfAborted();
        const event = JSON.parse(data) as Event;
        if (last && event.source !== last.source) {
          throw new FeedReplaced();
        }
        last = { ...event };
        yield event;
      }
    } catch (error) {
      if (!connected || !isTransient(error)) throw error;
      failure = error;
    }
    await sleep(delayAfter(failures, failure), args.signal);
  }
}

/** There is none once all through `until` has been given. */
async function eventStream(download: Download, response: Response): Promise<Download | void> {
  if (response.status === 204) return download.cancel();
  if (response.headers.get("Content-Type")?.startsWith("text/event-stream")) return download;
  throw unexpectedAnswer(response);
}

/** The `data` of each whole server-sent event. One that is cut short comes again on reconnecting. */
async function* messages(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string, void> {
  const decoder = new TextDecoder();
  let unfinished = "";
  let data: string[] = [];
  for await (const chunk of chunks) {
    const lines = (unfinished + decoder.decode(chunk, { stream: true })).split(/\r?\n/);
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) {
        data.push(line.slice("data:".length));
      } else if (line === "" && data.length) {
        yield data.join("\n");
        data = [];
      }
    }
  }
}
