const PAUSE_MS = 800;

/** A draft's title as it is typed. An attachment can start the conversation before it is final. */
export class Title {
  #draft;
  #wanted;
  #timer;
  #saving = Promise.resolve();

  constructor(draft) {
    this.#draft = draft;
  }

  /** The field for a request that creates the conversation. */
  get fields() {
    return this.#wanted === undefined ? {} : { title: this.#wanted };
  }

  /** Calls `onPause` once the typing pauses, so that the log gets no event for each key. */
  type(text, onPause) {
    this.#wanted = text?.trim() || null;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(onPause, PAUSE_MS);
  }

  /** Renames the conversation, if it exists and has another title. One request goes at a time. */
  save(api) {
    clearTimeout(this.#timer);
    const send = () => this.#send(api);
    return (this.#saving = this.#saving.then(send, send));
  }

  async #send(api) {
    const { conversation } = this.#draft;
    const title = this.#wanted;
    if (!conversation || title === undefined) return;
    if (title === conversation.title) return;
    // With `keepalive`, the request outlives a page that is being closed.
    const path = `/v1/conversations/${conversation.id}`;
    this.#draft.conversation = await api.patch(path, { title }, { keepalive: true });
  }
}
