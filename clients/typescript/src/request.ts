/** Turns a route and a call's arguments into a URL, headers and a body. */

import { type Content, toBlob, toBody, type Upload } from "./content.js";
import { newRequestId } from "./retries.js";

/** What every method takes, beside its route's own fields. */
export interface CallOptions {
  /** Ends the call, and its retries, with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Overrides the client's. */
  timeout?: number | undefined;
  /** Overrides the client's. */
  retries?: number | undefined;
}

/** A number stands for a record's `version`. */
export interface Conditions {
  if_match?: string | number | undefined;
  if_none_match?: string | number | undefined;
  if_unmodified_since?: string | Date | undefined;
}

export interface DownloadConditions extends Conditions {
  /** Like `bytes=0-99`. */
  range?: string | undefined;
  if_range?: string | undefined;
  if_modified_since?: string | Date | undefined;
}

export interface Route {
  method: string;
  path: string;
  /** `json`, `form`, or the media type of the argument `content`. */
  body?: string;
  /** With a JSON body, the arguments that go in the query instead. */
  query?: string[];
  /** The body takes a `request_id`. */
  requestId?: true;
  /** Sending it twice does and answers what sending it once does. */
  idempotent?: true;
}

export type Arguments = CallOptions & Record<string, unknown>;

export interface PreparedRequest {
  method: string;
  /** From the base URL, with the query. */
  target: string;
  headers: Record<string, string>;
  body: string | Blob | Upload | null;
  /** The bytes to upload, where they are known ahead. */
  size: number;
  repeatable: boolean;
}

const HEADERS = new Set([
  "if_match",
  "if_none_match",
  "if_unmodified_since",
  "if_modified_since",
  "if_range",
  "range",
]);

/** An unknown argument is sent too: the server refuses it by name, so no typo is passed over. */
export async function prepare(route: Route, args: Arguments): Promise<PreparedRequest> {
  const { signal, timeout, retries, ...rest } = args;
  // A string that was given for the options has been spread into its characters.
  if ("0" in rest) throw new TypeError('Optional arguments go in an object, like { path: "a" }.');
  const take = (name: string): unknown => {
    const value = rest[name];
    delete rest[name];
    return value;
  };
  const path = route.path.replace(/{(\w+)}/g, (_, name: string) => segment(name, take(name)));
  const headers: Record<string, string> = {};
  for (const name of HEADERS) {
    const value = take(name);
    if (value != null) headers[name.replaceAll("_", "-")] = headerValue(value);
  }

  let query = rest;
  let body: PreparedRequest["body"] = null;
  let size = 0;
  if (route.body === "json") {
    query = Object.fromEntries((route.query ?? []).map((name) => [name, take(name)]));
    if (route.requestId) rest.request_id ??= newRequestId();
    headers["content-type"] = "application/json";
    body = JSON.stringify(rest);
  } else if (route.body === "form") {
    const content = take("content") as Content;
    const filename = text("filename", take("filename") ?? (content as File)?.name);
    const file = await toBlob(content, signal);
    const boundary = newRequestId();
    headers["content-type"] = `multipart/form-data; boundary=${boundary}`;
    body = form(boundary, filename, file);
    size = file.size;
  } else if (route.body) {
    headers["content-type"] = route.body;
    body = await toBody(take("content") as Content, signal);
    size = "size" in body ? body.size : 0;
  }
  // The first try may have gone through, and then its own change would fail the condition.
  const conditional =
    route.method !== "GET" && Object.keys(headers).some((name) => name.startsWith("if-"));
  const repeatable = Boolean(route.requestId || (route.idempotent && !conditional));
  return {
    method: route.method,
    target: path + queryString(query),
    headers,
    body,
    size,
    repeatable,
  };
}

/** `FormData` would turn a filename's quotation marks into `%22` for good. */
function form(boundary: string, filename: string, file: Blob): Blob {
  const quoted = filename.replace(/["\\]/g, "\\$&").replace(/[\r\n]/g, encodeURIComponent);
  const disposition = `Content-Disposition: form-data; name="file"; filename="${quoted}"`;
  return new Blob([`--${boundary}\r\n${disposition}\r\n\r\n`, file, `\r\n--${boundary}--\r\n`]);
}

/** Even when encoded, a dot segment or a slash would lead to another route. */
function segment(name: string, value: unknown): string {
  const id = text(name, value);
  const isSplit = id.includes("/") && name !== "uid"; // A uid's route takes the rest of the path.
  if (isSplit || /^\.{0,2}$/.test(id)) {
    throw new TypeError(`${name} cannot be ${JSON.stringify(id)}.`);
  }
  return encodeURIComponent(id);
}

function text(name: string, value: unknown): string {
  if (typeof value !== "string") throw new TypeError(`${name} must be a string.`);
  return value;
}

function headerValue(value: unknown): string {
  if (value instanceof Date) return value.toUTCString();
  return typeof value === "number" ? `"${value}"` : String(value);
}

function queryString(parameters: Record<string, unknown>): string {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => {
    if (value == null) return [];
    const values: unknown[] = Array.isArray(value) ? value : [value];
    // Left out of the query, a filter that names nothing would let everything through.
    if (!values.length) throw new TypeError(`${name} cannot be an empty list.`);
    return values.map((one) => `${encodeURIComponent(name)}=${queryValue(name, one)}`);
  });
  return pairs.length ? `?${pairs.join("&")}` : "";
}

function queryValue(name: string, value: unknown): string {
  if (value instanceof Date) return encodeURIComponent(value.toISOString());
  if (typeof value === "object") throw new TypeError(`${name} cannot be an object.`);
  return encodeURIComponent(String(value));
}
