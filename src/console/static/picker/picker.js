import { followChanges } from "../api/changes.js";
import { Api } from "../api/client.js";
import { changesRecords, conversationFiles } from "../api/paths.js";
import { Inspection } from "../projects/inspection.js";
import { projectLabel } from "../projects/project-label.js";
import { unavailableProject } from "../projects/relink.js";
import { unavailableNotice } from "../projects/unavailable.js";
import { WorksteadElement } from "../ui/element.js";
import { errorNotice } from "../ui/states.js";
import { html, keyed, nothing } from "../vendor/lit.js";
import { Draft } from "./draft.js";
import "./project-select.js";
import { SavedRequest } from "./saved-request.js";
import { t } from "./strings.js";
import { Title } from "./title.js";

const CREDENTIALS = ["baseUrl", "token", "fetch"];

/** `<workstead-picker>`: chooses a draft's project, and creates its conversation exactly once. */
class Picker extends WorksteadElement {
  static properties = {
    baseUrl: { attribute: "base-url" },
    token: {},
    fetch: { attribute: false },
    conversationId: { attribute: "conversation-id" },
    error: { state: true },
  };

  #draft;
  #title;
  #existing = null;
  #savedRequest = new SavedRequest(this);
  #client;
  #inspection = new Inspection(this, () => this.#api);

  constructor() {
    super();
    this.#beginDraft();
  }

  get state() {
    return this.conversationId ? "started" : this.#draft.state;
  }

  get conversation() {
    return this.conversationId ? this.#existing : this.#draft.conversation;
  }

  get fields() {
    return this.#draft.request && structuredClone(this.#draft.request);
  }

  get project() {
    return this.conversation?.project ?? this.#draft.project;
  }

  set project(project) {
    if (this.state !== "draft") return;
    this.#draft.project = project;
    this.#inspection.inspect(project?.id);
    this.requestUpdate();
  }

  async start(fields) {
    // Lets a `conversation-id` that was set just now take effect first.
    if (this.isUpdatePending && this.isConnected) this.performUpdate();
    const draft = this.#draft;
    const [outcome] = await Promise.allSettled([
      this.conversationId ? this.#readExisting() : this.#create(fields),
    ]);
    if (draft !== this.#draft)
      throw new DOMException("A newer draft replaced this one.", "AbortError");
    return outcome.status === "fulfilled" ? outcome.value : this.#fail(outcome.reason);
  }

  async attach(file, { fields, path = file.name, overwrite, onProgress, signal } = {}) {
    const { id } = await this.start(fields);
    const upload = { query: { path, overwrite }, body: file, onProgress, signal };
    return this.#api.put(`${conversationFiles(id)}/file`, upload).catch(this.#fail);
  }

  retitle(title) {
    this.#title.type(title, this.#saveTitle);
  }

  reset() {
    this.removeAttribute("conversation-id");
    this.conversationId = null;
    this.#savedRequest.discardWaiting();
    this.#startOver();
  }

  connectedCallback() {
    super.connectedCallback();
    this.#savedRequest.keep(this.#api, this.#draft);
    this.listen(window, "pagehide", this.#saveTitle);
    this.listen(window, "focus", this.#inspection.refresh);
    // An embedded picker reads the feed only while its list is open.
    if (this.api) followChanges(this, this.api, changesRecords, this.#inspection.refresh);
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    // The console comes back to the same draft. An embedder's next picker may be for another.
    if (this.api) this.#savedRequest.release();
    else this.#savedRequest.forget();
    this.#saveTitle();
  }

  willUpdate(changed) {
    if (changed.has("conversationId") && this.conversationId) this.#startOver();
    const sourceChanged = ["conversationId", ...CREDENTIALS].some((name) => changed.has(name));
    if (this.hasUpdated && !sourceChanged) return;
    if (!(this.token || this.fetch || this.api)) return;
    if (this.conversationId && !this.#existing) this.#showExisting();
    else if (this.#canResume) this.#resume();
  }

  /** The console lends its own client. Otherwise there is one for each token. */
  get #api() {
    if (this.api) return this.api;
    const { baseUrl, token, fetch } = this;
    if (!this.#client || CREDENTIALS.some((name) => this.#client[name] !== this[name])) {
      this.#client = { baseUrl, token, fetch, api: new Api(this) };
      this.#client.api.addEventListener("change", this.#inspection.refresh);
    }
    return this.#client.api;
  }

  get #canResume() {
    return this.state === "draft" && this.#savedRequest.isWaiting;
  }

  #resume() {
    const draft = this.#draft;
    const api = this.#api;
    const isWanted = () => draft === this.#draft && api === this.#api && this.state === "draft";
    return this.#savedRequest.resume(api, draft, isWanted);
  }

  async #create(fields) {
    const [draft, title] = [this.#draft, this.#title];
    if (this.#canResume) await this.#resume();
    // After `reset()`, the token may be another user's.
    if (draft !== this.#draft) return;
    const api = this.#api;
    await draft.start(api, { ...title.fields, ...fields });
    await title.save(api);
    return draft.conversation;
  }

  #saveTitle = () =>
    this.#title.save(this.#api).then(
      () => this.conversationId || (this.error = null),
      (error) => (this.error = error),
    );

  #fail = (error) => {
    const project = unavailableProject(error);
    if (project) this.#inspection.inspect(project.id);
    throw error;
  };

  #beginDraft() {
    this.#draft = new Draft((draft) => {
      if (draft !== this.#draft) return;
      if (this.isConnected) this.#savedRequest.keep(this.#api, draft);
      else if (["draft", "started"].includes(draft.state)) this.#savedRequest.forget();
      this.requestUpdate();
      this.#announce("state-change", { state: draft.state });
      if (draft.conversation) this.#announce("start", { conversation: draft.conversation });
    });
    this.#title = new Title(this.#draft);
  }

  #startOver() {
    this.#title.save(this.#api).catch(reportError);
    this.#savedRequest.forget();
    this.#beginDraft();
    this.#inspection.inspect(null);
    this.#existing = this.error = null;
    this.requestUpdate();
    this.#announce("state-change", { state: this.state });
  }

  #readExisting() {
    return this.#api.get(`/v1/conversations/${encodeURIComponent(this.conversationId)}`);
  }

  async #showExisting() {
    const draft = this.#draft;
    const [{ value, reason }] = await Promise.allSettled([this.#readExisting()]);
    if (draft !== this.#draft) return;
    this.#existing = value ?? null;
    this.error = reason;
    this.requestUpdate();
  }

  #choose({ detail: project }) {
    if (this.state !== "draft") return;
    this.project = project;
    this.#announce("project-change", { project });
  }

  #announce(name, detail) {
    this.emit(`workstead-${name}`, detail, { bubbles: true, composed: true });
  }

  render() {
    const inspected = this.#inspection.project;
    return html`
      <div class="stack tight">
        <div class="row">
          <div class="grow">${this.#renderProject()}</div>
          <slot name="actions"></slot>
        </div>
        ${inspected ? unavailableNotice(this.#api, inspected) : nothing} ${errorNotice(this.error)}
      </div>
      <p class="muted small" role="status">
        ${this.state === "unconfirmed" ? t("unconfirmed") : nothing}
      </p>
    `;
  }

  #renderProject() {
    const inspected = this.#inspection.project;
    const project = inspected?.id === this.project?.id ? inspected : this.project;
    if (this.conversation) return projectLabel(project);
    if (this.conversationId) return nothing;
    const { request } = this.#draft;
    const select = html`
      <workstead-project-select
        .api=${this.#api}
        .project=${project}
        .locked=${this.state !== "draft"}
        .overruled=${Boolean(request && (request.parent_id || request.project_id !== project?.id))}
        @choose=${this.#choose}
      ></workstead-project-select>
    `;
    return keyed(this.#draft, select);
  }
}

customElements.define("workstead-picker", Picker);
