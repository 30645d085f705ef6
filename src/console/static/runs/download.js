/**
 * Asks whoever is above `host` to save a file: the console's list of transfers, or else
 * `<workstead-changes>`, since another page has no such list.
 */
export function download(host, name, path, query) {
  const request = (options) => host.api.request("GET", path, { query, ...options });
  host.emit("workstead-download", { name, request }, { bubbles: true, composed: true });
}
