export const nameOf = (path) => path.split("/").at(-1);

export const parentOf = (path) => path.split("/").slice(0, -1).join("/");

export const isAtOrUnder = (path, folder) => !folder || `${path}/`.startsWith(`${folder}/`);

/** The folders that lead to one, and itself: `a` and `a/b` for `a/b`. */
export const trailTo = (folder) => (folder ? [...trailTo(parentOf(folder)), folder] : []);
