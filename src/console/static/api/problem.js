// What a status means when it comes from a proxy, with no problem details.
const PROXY_CODES = { 413: "too_large", 429: "too_many_requests", 502: "network", 504: "network" };

/** A failed request: the server's problem details, or the code `network` if none arrived. */
export class Problem extends Error {
  constructor(details, api) {
    super(details.detail);
    // The client that asked, so that whatever shows the failure can offer to mend it.
    Object.defineProperty(this, "api", { value: api });
    Object.assign(this, details);
  }

  static unanswered() {
    return new Problem({ status: 0, code: "network", detail: "The server did not answer." });
  }

  static async of(response, api) {
    const { status } = response;
    // A proxy's error page is not JSON.
    const details = await response.json().catch(() => ({}));
    const code = PROXY_CODES[status] ?? "internal_error";
    return new Problem({ code, detail: `HTTP ${status}`, ...details, status }, api);
  }

  /** Whether the server certainly did not carry the request out. */
  get isRefusal() {
    return this.status >= 400 && this.status < 500 && this.status !== 408;
  }
}
