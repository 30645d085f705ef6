import { Api } from "../api/client.js";
import { WorksteadElement } from "../ui/element.js";
import { saveFile } from "../ui/save-file.js";
import { errorNotice } from "../ui/states.js";
import { html, keyed, nothing } from "../vendor/lit.js";
import "./run-list.js";

/** `<workstead-changes>`: a conversation's runs, or one run, for another page to embed. */
class Changes extends WorksteadElement {
  static properties = {
    baseUrl: { attribute: "base-url" },
    token: {},
    fetch: { attribute: false },
    conversationId: { attribute: "conversation-id" },
    runId: { attribute: "run-id" },
    downloadError: { state: true },
  };

  #api;

  willUpdate(changed) {
    if (["baseUrl", "token", "fetch"].some((name) => changed.has(name))) this.#api = new Api(this);
  }

  async #download(event) {
    event.stopPropagation();
    const { name, request } = event.detail;
    this.downloadError = null;
    try {
      await saveFile(await request(), name);
    } catch (error) {
      this.downloadError = error;
    }
  }

  render() {
    if (!(this.token || this.fetch) || !(this.conversationId || this.runId)) return nothing;
    const runs = html`<workstead-runs
      .api=${this.#api}
      .conversationId=${this.conversationId}
      .runId=${this.runId}
      @workstead-download=${this.#download}
    ></workstead-runs>`;
    const source = [this.baseUrl, this.conversationId, this.runId].join();
    return [errorNotice(this.downloadError), keyed(source, runs)];
  }
}

customElements.define("workstead-changes", Changes);
