import { positionOf } from "./event-log.js";
import { kindOf, typeOf } from "./event-types.js";

const SUBJECTS_PER_REQUEST = 100;
const LARGEST_PAGE = 500;

/** What each type of event says about how its subject is called. */
const NAMING = {
  ProjectCreated: ({ name, workdir_path }) => ({ name, path: workdir_path }),
  ProjectPromoted: ({ name }) => ({ name }),
  ProjectRenamed: ({ name }) => ({ name }),
  ProjectRelinked: ({ workdir_path }) => ({ path: workdir_path }),
  ConversationStarted: ({ title }) => ({ name: title }),
  ConversationRetitled: ({ title }) => ({ name: title }),
  DocumentAdded: ({ filename }) => ({ name: filename }),
  DocumentRenamed: ({ filename }) => ({ name: filename }),
  DocumentRestored: ({ filename }) => ({ name: filename }),
  KnowledgeBaseCreated: ({ name }) => ({ name }),
  CheckoutRecorded: ({ path }) => ({ path }),
  CheckoutRelinked: ({ path }) => ({ path }),
  RunStarted: ({ label, conversation_id, root, undoes }) => ({
    label,
    conversation: conversation_id,
    path: root,
    undoes,
  }),
};

/** The ids that an event's row shows by name. A file's event carries its path. */
function idsIn(event) {
  const { subject, run, data } = event;
  const own = ["File", "Grant"].includes(kindOf(event)) ? null : subject;
  return [own, run, data.project_id, data.base_id].filter(Boolean);
}

/** Each subject's names through time, from the log, which also knows what is gone. */
export class Names {
  #api;
  /** By id, the events that named it, by position. */
  #namings = new Map();

  constructor(api) {
    this.#api = api;
  }

  /** Just after the event at `position`, or without one, the latest. A run has its place's name. */
  of(id, position = Infinity) {
    const { name, path, conversation } = this.#facts(id, position);
    return conversation ? this.of(conversation, position) : (name ?? path);
  }

  /** A run's `label`, and the run that it `undoes`. */
  run(id) {
    return this.#facts(id, Infinity);
  }

  /** One request for all the events, and one more for the conversations of their runs. */
  async learn(events) {
    const ids = new Set(events.flatMap(idsIn));
    await this.#read([...ids]);
    const conversations = new Set([...ids].map((id) => this.run(id).conversation));
    await this.#read([...conversations].filter((id) => id && !ids.has(id)));
  }

  #facts(id, position) {
    const namings = [...(this.#namings.get(id) ?? [])];
    // An import can mention a subject before the event that creates it.
    const known = namings.filter(([at], index) => at <= position || index === 0);
    return Object.assign({}, ...known.map(([, facts]) => facts));
  }

  async #read(ids) {
    const type = Object.keys(NAMING).join();
    while (ids.length) {
      const query = { subject: ids.splice(0, SUBJECTS_PER_REQUEST).join(), type };
      let cursor;
      do {
        const page = await this.#api.get("/v1/events", { ...query, cursor, limit: LARGEST_PAGE });
        page.items.forEach((event) => this.#note(event));
        cursor = page.next_cursor;
      } while (cursor);
    }
  }

  #note(event) {
    if (!this.#namings.has(event.subject)) this.#namings.set(event.subject, new Map());
    this.#namings.get(event.subject).set(positionOf(event), NAMING[typeOf(event)](event.data));
  }
}
