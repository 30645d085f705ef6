import { icon } from "../design/icons.js";
import { distinctName } from "../projects/namesakes.js";
import { WorksteadElement } from "../ui/element.js";
import { Popup } from "../ui/popup.js";
import { css, html, nothing } from "../vendor/lit.js";
import { choice } from "./choice.js";
import "./history-dialog.js";
import { ProjectChoices } from "./project-choices.js";
import "./project-form.js";
import { t } from "./strings.js";

/**
 * The four ways to a project. Emits `choose` with one, or with null for an automatic one.
 * It is `overruled` while the page asks for another project than the chosen one.
 */
class ProjectSelect extends WorksteadElement {
  static properties = {
    project: { attribute: false },
    locked: { type: Boolean },
    overruled: { type: Boolean },
    dialog: { state: true },
  };

  static styles = css`
    .button {
      max-width: 100%;
      border-color: var(--border);
    }
    .button > .icon:first-of-type,
    [aria-current="true"] > .icon {
      color: var(--accent);
    }
    :popover-open {
      display: flex;
      flex-direction: column;
    }
    workstead-search-field {
      margin: var(--space-1);
    }
    .results {
      max-height: 290px;
      overflow-y: auto;
    }
    .state {
      padding: var(--space-4);
    }
    footer {
      margin-top: var(--space-1);
      padding-top: var(--space-1);
      border-top: 1px solid var(--border);
    }
  `;

  #popup = new Popup(this, { width: 340, height: 300 });
  #projects = new ProjectChoices(this, (project) => this.#choose(project));
  #wasOpen = false;

  willUpdate(changed) {
    if (changed.has("locked") && this.locked) this.#show(null);
    if (this.#popup.open === this.#wasOpen) return;
    this.#wasOpen = this.#popup.open;
    if (this.#wasOpen) this.#projects.open();
    else this.#projects.close();
  }

  #show(dialog) {
    this.#popup.close();
    this.dialog = dialog;
  }

  #choose(project) {
    this.#popup.close();
    this.emit("choose", project);
  }

  #closeDialog() {
    this.dialog = null;
    this.find("[popovertarget]").focus();
  }

  get #name() {
    if (this.overruled) return t("overruled");
    return this.project ? distinctName(this.project, this.#projects.items) : t("automatic");
  }

  render() {
    const name = this.#name;
    return html`
      <button
        class="button"
        popovertarget="popup"
        aria-label="${t("project")}: ${name}"
        ?disabled=${this.locked}
      >
        ${icon(this.project ? "folder" : "spark")}<span class="truncate">${name}</span
        >${icon("chevron-down")}
      </button>
      ${this.#popup.render(() => this.#renderChoices())} ${this.#renderDialog()}
    `;
  }

  #renderChoices() {
    return html`
      ${this.#projects.renderField(t("searchProjects"))}
      <div class="results">
        ${choice({ iconName: "spark", title: t("automatic"), detail: t("automaticHint"), chosen: !this.project, choose: () => this.#choose(null) })}
        ${this.#projects.render(this.project)}
      </div>
      <footer>
        ${choice({ iconName: "plus", title: t("newProject"), choose: () => this.#show({ path: "" }) })}
        ${choice({ iconName: "history", title: t("fromHistory"), choose: () => this.#show({ history: true }) })}
      </footer>
    `;
  }

  #renderDialog() {
    if (!this.dialog) return nothing;
    if (this.dialog.history) {
      return html`<workstead-history-dialog
        .api=${this.api}
        @choose=${({ detail }) => this.#show({ path: detail })}
        @close=${this.#closeDialog}
      ></workstead-history-dialog>`;
    }
    return html`<workstead-project-form
      .api=${this.api}
      .path=${this.dialog.path}
      @saved=${({ detail }) => this.#choose(detail)}
      @close=${this.#closeDialog}
    ></workstead-project-form>`;
  }
}

customElements.define("workstead-project-select", ProjectSelect);
