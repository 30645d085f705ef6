import { Problem } from "../api/problem.js";
import { icon } from "../design/icons.js";
import { WorksteadElement } from "../ui/element.js";
import { saveFile } from "../ui/save-file.js";
import { errorNotice } from "../ui/states.js";
import { css, html, nothing } from "../vendor/lit.js";
import { t } from "./strings.js";

const MOST_CHECKPOINT_BYTES = 64 * 1024 * 1024;
const MOST_FAULTS_SHOWN = 100;

const notACheckpoint = () => new Problem({ detail: t("notACheckpoint") });

async function readCheckpoint(file) {
  if (file.size > MOST_CHECKPOINT_BYTES) throw notACheckpoint();
  const checkpoint = await new Response(file).json().catch(() => null);
  if (!checkpoint?.chains) throw notACheckpoint();
  return checkpoint;
}

/** For an auditor: verifies the log, alone or against a checkpoint, and downloads a checkpoint. */
class Verification extends WorksteadElement {
  static properties = { outcome: { state: true } };

  static styles = css`
    .notice {
      align-items: start;
    }
    .notice > .icon {
      margin-top: 3px;
    }
    ul {
      padding-left: var(--space-4);
    }
  `;

  #verify(file) {
    this.once("verify", () => this.#requestVerification(file));
  }

  async #requestVerification(file) {
    this.outcome = null;
    try {
      const body = { checkpoint: file && (await readCheckpoint(file)) };
      this.outcome = { report: await this.api.post("/v1/audit/verify", body), file };
    } catch (error) {
      this.outcome = { error: error.status === 422 ? notACheckpoint() : error };
    }
  }

  #verifyAgainst({ target }) {
    const [file] = target.files;
    target.value = "";
    if (file) this.#verify(file);
  }

  async #download() {
    try {
      const response = await this.api.request("GET", "/v1/audit/checkpoint");
      const { position } = await response.clone().json();
      await saveFile(response, `workstead-checkpoint-${position}.json`);
    } catch (error) {
      this.outcome = { error };
    }
  }

  render() {
    const { report, file, error } = this.outcome ?? {};
    const isPending = this.isRunning("verify");
    return html`
      <div class="stack tight">
        <div class="row wrap">
          <button class="button" aria-disabled=${isPending} @click=${() => this.#verify()}>
            ${icon("check")}${t("verify")}
          </button>
          <button
            class="button"
            aria-disabled=${isPending}
            @click=${() => isPending || this.find("input").click()}
          >
            ${icon("compare")}${t("verifyAgainst")}
          </button>
          <input type="file" accept=".json" hidden @change=${this.#verifyAgainst} />
          <button class="button" @click=${() => this.once("download", () => this.#download())}>
            ${icon("download")}${t("downloadCheckpoint")}
          </button>
        </div>
        <div role="status" ?hidden=${!isPending && !report}>
          ${isPending ? html`<p class="notice"><span class="spinner"></span>${t("verifying")}</p>` : nothing}
          ${report ? this.#renderReport(report, file) : nothing}
        </div>
        ${errorNotice(error)}
      </div>
    `;
  }

  #renderReport(report, file) {
    const { intact, faults, damaged } = report;
    const fault = ({ position, uid, kind }) =>
      t("fault", { position, user: uid ?? t("unknownUser"), what: t(`fault.${kind}`) });
    const lines = [...faults.map(fault), ...damaged];
    const unshown = lines.splice(MOST_FAULTS_SHOWN).length;
    return html`
      <div class="notice ${intact ? "success" : "danger"}">
        ${icon(intact ? "check" : "alert")}
        <div class="grow">
          <strong>${t(intact ? "intact" : "notIntact")}</strong>
          <p>${t("checked", report)} ${file ? t("comparedWith", { name: file.name }) : nothing}</p>
          <ul ?hidden=${intact}>
            ${lines.map((line) => html`<li>${line}</li>`)}
          </ul>
          ${unshown ? html`<p>${t("moreFaults", { count: unshown })}</p>` : nothing}
        </div>
      </div>
    `;
  }
}

customElements.define("workstead-verification", Verification);
