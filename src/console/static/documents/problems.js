import { t } from "./problem-strings.js";

/**
 * Rethrows, with a translated message if the problem is one that only documents have. In a base
 * that `owner` shares, some have another cause, and get a code of their own.
 */
export function inOwnWords(problem, owner) {
  if (owner && t.has(`guest.${problem.code}`)) problem.code = `guest.${problem.code}`;
  if (t.has(problem.code)) problem.message = t(problem.code, { owner });
  throw problem;
}
