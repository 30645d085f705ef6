/** What can be uploaded, and how each kind is handed to `fetch`. */

import type { Attempt } from "./attempt.js";
import { chunksOf, collect } from "./download.js";

/** A string is sent as UTF-8. Node's streams, and a `Download`, are async iterables. */
export type Content =
  | string
  | Blob
  | ArrayBuffer
  | ArrayBufferView
  | ReadableStream<Uint8Array>
  | AsyncIterable<Uint8Array | string>;

/** Content that is read as it is sent, and so can be sent only once. */
export class Upload {
  constructor(readonly chunks: AsyncGenerator<Uint8Array, void>) {}

  /** The clock stops while the source is waited for. If that fails, the call fails as it did. */
  stream(attempt: Attempt): ReadableStream<Uint8Array> {
    return new ReadableStream({
      pull: async (controller) => {
        attempt.stopClock();
        try {
          const next = await this.chunks.next();
          if (attempt.signal.aborted) return;
          if (next.done) controller.close();
          else controller.enqueue(next.value);
          attempt.startClock();
        } catch (error) {
          attempt.abort(error);
        }
      },
    });
  }

  /** Closes the source, such as an open file, if the server answered before its end. */
  close(): void {
    this.chunks.return().catch(() => {}); // The call's own outcome is what matters.
  }
}

/** Browsers stream an upload over HTTP/2 at best, so there a stream is gathered first. */
export async function toBody(content: Content, signal?: AbortSignal): Promise<Blob | Upload> {
  const inBrowser = globalThis.navigator?.userAgent?.startsWith("Mozilla/");
  return isStream(content) && !inBrowser ? new Upload(read(content)) : toBlob(content, signal);
}

export async function toBlob(content: Content, signal?: AbortSignal): Promise<Blob> {
  if (isStream(content)) return collect(read(content, signal));
  // Tags, unlike `instanceof`, also know what another frame or a test's sandbox made.
  const tag = Object.prototype.toString.call(content).slice("[object ".length, -1);
  if (tag === "Blob" || tag === "File") return content as Blob;
  if (tag === "String" || tag === "ArrayBuffer" || ArrayBuffer.isView(content)) {
    return new Blob([content as BlobPart]);
  }
  // `fetch` would store the words "[object Object]".
  throw new TypeError(`Content must be a string, bytes, a Blob or a stream, not ${tag}.`);
}

type Stream = ReadableStream<Uint8Array> | AsyncIterable<Uint8Array | string>;

function isStream(content: Content): content is Stream {
  return Symbol.asyncIterator in Object(content) || "getReader" in Object(content);
}

const usedStreams = new WeakSet<Stream>();

/** A used stream looks empty, and sending it again would empty the file. */
function read(stream: Stream, signal?: AbortSignal): AsyncGenerator<Uint8Array, void> {
  if (usedStreams.has(stream) || ("readableEnded" in stream && stream.readableEnded)) {
    throw new TypeError("This stream has been read already. Open it again.");
  }
  usedStreams.add(stream);
  return encoded("getReader" in stream ? chunksOf(stream) : stream, signal);
}

async function* encoded(
  chunks: AsyncIterable<Uint8Array | string>,
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array, void> {
  const encoder = new TextEncoder();
  let half = ""; // Of a character like an emoji, which two chunks of text can share.
  for await (const chunk of chunks) {
    signal?.throwIfAborted();
    let bytes: Uint8Array;
    if (typeof chunk === "string") {
      const text = half + chunk;
      half = /[\ud800-\udbff]$/.test(text) ? text.slice(-1) : "";
      bytes = encoder.encode(half ? text.slice(0, -1) : text);
    } else if (ArrayBuffer.isView(chunk)) {
      bytes = chunk;
    } else {
      throw new TypeError("A stream must give strings or bytes.");
    }
    if (bytes.byteLength) yield bytes;
  }
  if (half) yield encoder.encode(half);
}
