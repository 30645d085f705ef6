import { Api } from "../api/client.js";
import { Problem } from "../api/problem.js";
import { ROOT } from "./root.js";

// Installations under different prefixes of one origin share its storage.
const KEY = `workstead.token${ROOT}`;

export const savedToken = () => localStorage.getItem(KEY);

export const forgetToken = () => localStorage.removeItem(KEY);

/** Whether a `storage` event tells that another tab signed out. */
export const isSignOut = ({ key, newValue }) => (key ?? KEY) === KEY && newValue === null;

/** Takes the sign-in link's token out of the address bar and the browser's Back list. */
export function takeLinkToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", "#/new");
  return token;
}

/** Resolves to `{ api, uid }`, and saves the token, if the server accepts it. */
export async function signIn(token) {
  // No header can carry other characters, and `fetch` would report them as a network failure.
  if (!/^[!-~]+$/.test(token)) throw new Problem({ status: 401, code: "unauthenticated" });
  const api = new Api({ baseUrl: ROOT, token });
  const { uid } = await api.get("/v1/me");
  if (uid === null) throw new Problem({ status: 400, code: "user_required" });
  localStorage.setItem(KEY, token);
  return { api, uid };
}
