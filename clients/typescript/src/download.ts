/** An answer's body, not yet read. */

import { ConnectionFailed } from "./errors.js";

/** Read it once, by any of these means, or `cancel` it: until then it holds a connection. */
export class Download implements AsyncIterable<Uint8Array> {
  constructor(
    readonly body: ReadableStream<Uint8Array>,
    readonly headers: Headers,
  ) {}

  /** Pass it as `if_match`, to change the file only if nobody else has. */
  get etag(): string | undefined {
    return this.headers.get("ETag") ?? undefined;
  }

  [Symbol.asyncIterator](): AsyncGenerator<Uint8Array, void> {
    return chunksOf(this.body);
  }

  async blob(): Promise<Blob> {
    return collect(this, this.headers.get("Content-Type") ?? "");
  }

  async bytes(): Promise<Uint8Array> {
    return new Uint8Array(await (await this.blob()).arrayBuffer());
  }

  /** As UTF-8, or it throws. A byte order mark stays, so writing it back changes nothing. */
  async text({ fatal = true } = {}): Promise<string> {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true, fatal });
    let text = "";
    for await (const chunk of this) text += decoder.decode(chunk, { stream: true });
    return text + decoder.decode();
  }

  cancel(): Promise<void> {
    return this.body.cancel();
  }
}

/** `rest` asks for the bytes from an offset on, and gives nothing if the file has changed. */
export function resumable(
  first: Download,
  rest: (offset: number) => Promise<Download | undefined>,
  breaksLeft: number,
): Download {
  let reader = first.body.getReader();
  let received = 0;

  async function read(): Promise<Uint8Array | undefined> {
    try {
      return (await reader.read()).value;
    } catch (error) {
      const resumed =
        error instanceof ConnectionFailed && breaksLeft-- > 0 && (await rest(received));
      if (!resumed) throw error;
      reader = resumed.body.getReader();
      return read();
    }
  }

  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      const chunk = await read();
      if (!chunk) return controller.close();
      received += chunk.length;
      controller.enqueue(chunk);
    },
    cancel: (reason) => reader.cancel(reason),
  };
  return new Download(new ReadableStream(source, { highWaterMark: 0 }), first.headers);
}

/** Not every browser can iterate over a stream. The reader stays, so a second reading fails. */
export async function* chunksOf<T>(stream: ReadableStream<T>): AsyncGenerator<T, void> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {}); // A stream that failed has thrown its error above.
  }
}

export async function collect(chunks: AsyncIterable<Uint8Array>, type = ""): Promise<Blob> {
  const parts: BlobPart[] = [];
  for await (const chunk of chunks) parts.push(new Blob([chunk as BlobPart]));
  return new Blob(parts, { type });
}
