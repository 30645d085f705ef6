import { newRequestId } from "../api/request-id.js";

// The server gives these before it looks for an earlier request with the same id.
const REFUSED_UNREAD = [401, 403, 429];
// Requests that differ in one of these are for different conversations.
const IDENTITY = ["external_id", "agent_id", "parent_id", "project_id", "request_id"];

/** A conversation that may not exist yet. However often it is started, at most one is created. */
export class Draft {
  project = null;
  conversation = null;
  /** What was sent, until the server is known to have refused it. */
  request = null;
  #requestId = newRequestId();
  /** Whether the request's id is from an earlier picker. */
  #inherited = false;
  #creation = null;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  get state() {
    if (this.conversation) return "started";
    if (this.#creation) return "starting";
    return this.request ? "unconfirmed" : "draft";
  }

  /**
   * Carries on from a request that had no answer when the page was left. If it may be another
   * user's, only its id is used: the server keeps each user's ids apart.
   */
  resume({ request, project }, { isOwn }) {
    this.#inherited = true;
    this.#requestId = request.request_id;
    if (!isOwn) return;
    Object.assign(this, { request, project });
    this.#onChange(this);
  }

  async start(api, fields) {
    if (this.conversation) return this.conversation;
    if (!this.#creation) {
      this.#creation = this.#create(api, fields ?? {}).finally(() => {
        this.#creation = null;
        this.#onChange(this);
      });
      this.#onChange(this);
    }
    return this.#creation;
  }

  async #create(api, fields) {
    const differs = (name) => fields[name] && fields[name] !== this.request[name];
    if (this.#inherited && this.request && IDENTITY.some(differs)) this.#disinherit();
    // A request whose answer was lost may have been carried out, so it is repeated unchanged.
    const repeated = this.request !== null;
    this.request ??= this.#requestFor(fields);
    try {
      this.conversation = await api.post("/v1/conversations", this.request);
      return this.conversation;
    } catch (error) {
      const stillUnknown = repeated && REFUSED_UNREAD.includes(error.status);
      if (error.isRefusal && !stillUnknown) this.request = null;
      if (!this.#inherited || error.code !== "request_id_reused") throw error;
      this.#disinherit();
      return this.#create(api, fields);
    }
  }

  /** What the page asks for comes before the user's choice. A subagent has its parent's project. */
  #requestFor(fields) {
    const project_id = fields.project_id ?? (fields.parent_id ? undefined : this.project?.id);
    return { ...fields, project_id, request_id: fields.request_id ?? this.#requestId };
  }

  #disinherit() {
    this.#inherited = false;
    this.#requestId = newRequestId();
    this.request = null;
  }
}
