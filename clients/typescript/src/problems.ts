/** Turns an answer that is not a success into the error for its `code`. */

import { NotModified, type ProblemFields, WorksteadError } from "./errors.js";
import { ERRORS } from "./generated/errors.js";

export function errorFor(response: Response, body: string): WorksteadError {
  const { status, headers } = response;
  if (status === 304) {
    return new NotModified(
      { status, code: "not_modified", detail: "It has not changed." },
      headers,
    );
  }
  const problem = parseProblem(body);
  if (!problem) return unexpectedAnswer(response);
  return new (ERRORS.get(problem.code) ?? WorksteadError)({ ...problem, status }, headers);
}

/** The body is left out, since a proxy's error page may repeat the request and its token. */
export function unexpectedAnswer({ status, headers, url }: Response): WorksteadError {
  const detail = `The answer from ${url} is not Workstead's. Check the URL, and any proxy.`;
  return new WorksteadError({ status, code: "unexpected_answer", detail }, headers);
}

function parseProblem(body: string): ProblemFields | undefined {
  try {
    const problem = JSON.parse(body);
    return typeof problem.code === "string" && typeof problem.detail === "string"
      ? problem
      : undefined;
  } catch {
    return undefined;
  }
}
