/** The path prefix that Workstead is served under, like `/ws`. It is empty if there is none. */
export const ROOT = new URL("../..", import.meta.url).pathname.slice(0, -1);
