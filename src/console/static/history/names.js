import { kindOf, typeOf } from "./event-types.js";

const NAMING_FIELDS = {
  ProjectCreated: ["name", "workdir_path"],
  ProjectPromoted: ["name"],
  ProjectRenamed: ["name"],
  ConversationStarted: ["title"],
  ConversationRetitled: ["title"],
  DocumentAdded: ["filename"],
  DocumentRenamed: ["filename"],
  DocumentRestored: ["filename"],
  KnowledgeBaseCreated: ["name"],
  CheckoutRecorded: ["path"],
  CheckoutRelinked: ["path"],
};
const ROUTES = { Project: "/v1/projects", Conversation: "/v1/conversations", Run: "/v1/runs" };

const namingFields = (event) =>
  kindOf(event) === "File" ? ["path"] : NAMING_FIELDS[typeOf(event)];
const givesName = (event) => Boolean(namingFields(event));
const nameIn = (event) =>
  namingFields(event)
    .map((field) => event.data[field])
    .find(Boolean);

/** The latest known name of each subject. Most events carry only its id. */
export class Names {
  #api;
  #known = new Map();

  constructor(api) {
    this.#api = api;
  }

  of(id) {
    return this.#known.get(id)?.name;
  }

  /** The name that the event itself gave, if it gave one. */
  at(event) {
    return givesName(event) ? nameIn(event) : this.of(event.subject);
  }

  /** Takes names from the events, and asks the server only for the rest. */
  async learn(events) {
    const kinds = new Map();
    for (const event of events) {
      if (givesName(event)) this.#note(event.subject, nameIn(event), event.version);
      if (kindOf(event) === "Grant") kinds.set(event.data.base_id, "KnowledgeBase");
      else kinds.set(event.subject, kindOf(event));
      if (event.data.project_id) kinds.set(event.data.project_id, "Project");
    }
    const unknown = [...kinds].filter(([id]) => !this.#known.has(id));
    await Promise.all(
      unknown
        .filter(([, kind]) => kind)
        .map(([id, kind]) => (ROUTES[kind] ? this.#read(id, kind) : this.#searchLog(id))),
    );
  }

  async #read(id, kind) {
    const found = await this.#api.get(`${ROUTES[kind]}/${id}`);
    const name = kind === "Conversation" ? found.title : (found.name ?? found.workdir_path);
    this.#note(id, name, found.version);
  }

  /** Only the log still knows a purged document or a deleted knowledge base. */
  async #searchLog(subject, cursor) {
    const page = await this.#api.get("/v1/events", { subject, cursor, order: "desc" });
    const naming = page.items.find(givesName);
    if (naming) this.#note(subject, nameIn(naming), naming.version);
    else if (page.next_cursor) await this.#searchLog(subject, page.next_cursor);
  }

  #note(id, name, version) {
    if (version > (this.#known.get(id)?.version ?? 0)) this.#known.set(id, { name, version });
  }
}
