import { Api } from "../api/client.js";
import { Problem } from "../api/problem.js";
import { ROOT } from "./root.js";

// Installations under different prefixes of one origin share its storage.
const KEY = `workstead.token${ROOT}`;

/** The token of all tabs: null after signing out, and empty once the server has refused it. */
export const savedToken = () => localStorage.getItem(KEY);

export const saveToken = (token) => localStorage.setItem(KEY, token);

export const forgetToken = () => localStorage.removeItem(KEY);

/** Takes the sign-in link's token out of the address bar and the browser's Back list. */
export function takeLinkToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", "#/new");
  return token && tokenIn(token);
}

/** The token in a pasted link, header, or line of output, without the spaces and quotes around it. */
export function tokenIn(text) {
  const [, fromLink] = text.match(/#token=([\w.~+/=%-]+)/) ?? [];
  if (fromLink) return new URLSearchParams(`token=${fromLink}`).get("token").replace(/\.$/, "");
  // A terminal or a mail program may have broken the line inside the token.
  return text.replace(/^.*\bbearer\s/is, "").replace(/[\s\p{Cf}"'`“”‘’<>]/gu, "");
}

/** Resolves to `{ api, uid, token }` for a token that may sign in. An auditor's `uid` is null. */
export async function identify(token) {
  // No header can carry other characters, and `fetch` would report them as a network failure.
  if (!/^[!-~]+$/.test(token)) throw new Problem({ status: 401, code: "unauthenticated" });
  const api = new Api({ baseUrl: ROOT, token });
  const { uid, role } = await api.get("/v1/me");
  // A service's token names no user, and a run's reaches too little of what the console shows.
  if (!["user", "agent", "auditor"].includes(role))
    throw new Problem({ status: 403, code: `${role}_token` });
  api.uid = uid;
  return { api, uid, token };
}
