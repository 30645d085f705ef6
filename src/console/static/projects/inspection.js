/** A project as it is at present, read by itself: only that answer has its directory's status. */
export class Inspection {
  /** Null until it has been read. A read that fails leaves it as it was. */
  project = null;
  #host;
  #getApi;
  #latest;

  constructor(host, getApi = () => host.api) {
    this.#host = host;
    this.#getApi = getApi;
  }

  /** Turns to the project with this id, or to none. */
  async inspect(id) {
    const attempt = (this.#latest = { id });
    if (id !== this.project?.id) this.#set(null);
    if (!id) return;
    const project = await this.#getApi()
      .get(`/v1/projects/${id}`)
      .catch(() => this.project);
    if (attempt === this.#latest) this.#set(project);
  }

  refresh = () => this.inspect(this.#latest?.id);

  #set(project) {
    this.project = project;
    this.#host.requestUpdate();
  }
}
