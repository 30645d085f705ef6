import { followChanges } from "../api/changes.js";
import { WorksteadElement } from "../ui/element.js";
import { PagedList } from "../ui/paged-list.js";
import { html, repeat } from "../vendor/lit.js";
import { Origins } from "./origins.js";
import "./run-card.js";
import { t } from "./strings.js";

const PAGE_SIZE = 10;

const changesRuns = (path) => path.includes("/runs");

/**
 * The runs of a `conversationId` or a `projectId`, newest first, or the one with `runId`.
 * Those are read once, but `api` may be replaced. Its cards' events bubble out of it.
 */
class RunList extends WorksteadElement {
  static properties = { api: { attribute: false } };

  #origins = new Origins((id) => this.api.get(`/v1/runs/${id}`));
  #runs = new PagedList(this, (cursor) => this.#read(cursor));
  #stopFollowing;

  connectedCallback() {
    super.connectedCallback();
    if (this.hasUpdated) this.#follow();
  }

  willUpdate(changed) {
    if (changed.has("api")) this.#follow();
  }

  #follow() {
    this.#stopFollowing?.();
    this.#stopFollowing = followChanges(this, this.api, changesRuns, () => this.#runs.refresh());
    this.#runs.refresh();
  }

  async #read(cursor) {
    const query = { conversation_id: this.conversationId, project_id: this.projectId };
    const page = this.runId
      ? { items: [await this.api.get(`/v1/runs/${encodeURIComponent(this.runId)}`)] }
      : await this.api.get("/v1/runs", { ...query, limit: PAGE_SIZE, cursor });
    return { ...page, items: await this.#origins.addTo(page.items) };
  }

  render() {
    return html`<div class="stack tight">
      ${this.#runs.render({
        items: (runs) =>
          repeat(
            runs,
            ({ id }) => id,
            (run, index) => this.#renderRun(run, index),
          ),
        empty: () => html`<p class="notice">${t("noRuns")}</p>`,
      })}
    </div>`;
  }

  #renderRun(run, index) {
    return html`<workstead-run
      .api=${this.api}
      .run=${run}
      .startsOpen=${index === 0 && !this.projectId}
      .linksConversation=${Boolean(this.projectId || this.linksConversations)}
    ></workstead-run>`;
  }
}

customElements.define("workstead-runs", RunList);
