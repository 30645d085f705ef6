/** Sends requests as one caller, and retries them where that is safe. */

import { Attempt } from "./attempt.js";
import { Upload } from "./content.js";
import { Download, resumable } from "./download.js";
import { errorFor, unexpectedAnswer } from "./problems.js";
import {
  type Arguments,
  type CallOptions,
  type DownloadConditions,
  prepare,
  type PreparedRequest,
  type Route,
} from "./request.js";
import { delayAfter, hadNoEffect, isTransient, LONGEST_WAIT_MS, notRepeated } from "./retries.js";
import { sleep } from "./timers.js";

export interface ClientOptions {
  token?: string | undefined;
  /** The user whom a service or an auditor acts for. */
  onBehalfOf?: string | undefined;
  /** How many milliseconds the server may be silent for. */
  timeout?: number | undefined;
  /** How often a call is tried again after a failure that may pass. */
  retries?: number | undefined;
  /** Replaces the global `fetch`, as for a proxy or tracing. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

const TIMEOUT_MS = 300_000;
const RETRIES = 5;
/** `fetch` shows no progress of a Blob, so its upload gets the time that 32 kB/s would take. */
const SLOWEST_BYTES_PER_MS = 32;

type Read<T> = (download: Download, response: Response) => T | Promise<T>;

export class Transport {
  readonly url: string;
  // Private to the language, so that neither `console.log` nor `JSON.stringify` shows the token.
  readonly #options: ClientOptions;
  readonly #headers: Record<string, string>;

  constructor(url: string | URL, options: ClientOptions) {
    this.url = baseUrl(url);
    // A misspelled `onBehalfOf` would leave a service's client acting for nobody.
    const { token, onBehalfOf, timeout, retries, fetch, ...unknown } = options;
    if (Object.keys(unknown).length) {
      throw new TypeError("The options are token, onBehalfOf, timeout, retries and fetch.");
    }
    this.#options = { ...options };
    this.#headers = identityHeaders(options);
  }

  optionsWith(changes: ClientOptions): ClientOptions {
    return { ...this.#options, ...changes };
  }

  json<T>(route: Route, args: object): Promise<T> {
    return this.send(route, args, async (download, response) => {
      const text = await download.text({ fatal: false });
      try {
        return JSON.parse(text) as T;
      } catch {
        throw unexpectedAnswer(response);
      }
    });
  }

  text(route: Route, args: object): Promise<string> {
    return this.send(route, args, (download) => download.text({ fatal: false }));
  }

  bytes(route: Route, args: object): Promise<Uint8Array> {
    return this.send(route, args, (download) => download.bytes());
  }

  /** If the connection breaks, it goes on from where it was, provided that the file is unchanged. */
  async download(route: Route, options: object): Promise<Download> {
    const args: DownloadConditions & CallOptions = options;
    const first = await this.send(route, args, (download) => download);
    if (!first.etag || args.range) return first;
    const rest = (offset: number) =>
      this.send(
        route,
        { ...args, range: `bytes=${offset}-`, if_range: first.etag },
        (download, { status }) =>
          status === 206 ? download : download.cancel().then(() => undefined),
      );
    return resumable(first, rest, args.retries ?? this.#options.retries ?? RETRIES);
  }

  async nothing(route: Route, args: object): Promise<void> {
    await this.text(route, args);
  }

  /** `read` is part of each try, so an answer that is cut short is asked for again. */
  async send<T>(route: Route, args: object, read: Read<T>): Promise<T> {
    const options = args as Arguments;
    const { signal, retries = this.#options.retries ?? RETRIES } = options;
    const timeout = options.timeout ?? this.#options.timeout ?? TIMEOUT_MS;
    const request = await prepare(route, options);
    for (let failures = 0; ; failures++) {
      const attempt = new Attempt(`${route.method} ${this.url}${route.path}`, timeout, signal);
      try {
        return await this.#try(request, attempt, read);
      } catch (error) {
        attempt.abort();
        if (!isTransient(error)) throw error;
        if (!request.repeatable && !hadNoEffect(error)) throw notRepeated(error);
        const delay = delayAfter(failures, error);
        const mayRetry = failures < retries && !(request.body instanceof Upload);
        if (!mayRetry || delay > LONGEST_WAIT_MS) throw error;
        await sleep(delay, signal);
      } finally {
        if (request.body instanceof Upload) request.body.close();
      }
    }
  }

  async #try<T>(request: PreparedRequest, attempt: Attempt, read: Read<T>): Promise<T> {
    const { method, target, headers, body, size } = request;
    const init: RequestInit & { duplex: "half" } = {
      method,
      headers: new Headers({ ...this.#headers, ...headers }),
      body: body instanceof Upload ? body.stream(attempt) : body,
      signal: attempt.signal,
      duplex: "half",
      cache: "no-store",
      // A redirect would turn a POST into a GET. And unless both of these rule one out, Node keeps
      // a copy of a whole stream in memory, to send it again.
      redirect: "error",
      window: null,
    };
    const answer = (this.#options.fetch ?? fetch)(this.url + target, init);
    const response = await attempt.waitFor(answer, size / SLOWEST_BYTES_PER_MS);
    const download = new Download(attempt.body(response), response.headers);
    if (!response.ok) throw errorFor(response, await download.text({ fatal: false }));
    return read(download, response);
  }
}

/** The message leaves the URL out, in case the token was given in its place. */
function baseUrl(url: string | URL): string {
  const problem = new TypeError(
    "The URL must be like https://host or http://host:8000/prefix, with no password or query.",
  );
  let parsed: URL;
  try {
    // In a page, a path like /workstead is on the page's own server.
    parsed = new URL(url, String(url).startsWith("/") ? globalThis.location?.href : undefined);
  } catch {
    throw problem;
  }
  const { protocol, username, password, search, origin, pathname } = parsed;
  if (!/^https?:$/.test(protocol) || username || password || search) throw problem;
  return origin + pathname.replace(/\/+$/, "");
}

function identityHeaders({ token, onBehalfOf }: ClientOptions): Record<string, string> {
  const headers: Record<string, string> = {};
  if (token != null) {
    // Checked here, since the error that `fetch` would throw repeats the token.
    if (typeof token !== "string" || !/^[!-~]+$/.test(token.trim())) {
      throw new TypeError("The token is empty, or has a character that no token has.");
    }
    headers.authorization = `Bearer ${token.trim()}`;
  }
  if (onBehalfOf != null) {
    // A service that names no user sees everyone's events, so an empty name must not pass as none.
    if (onBehalfOf === "") throw new TypeError("The user's uid is empty.");
    headers["x-on-behalf-of"] = encodeURIComponent(onBehalfOf);
  }
  return headers;
}
