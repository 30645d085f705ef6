import { distinction } from "../projects/namesakes.js";
import { WorksteadElement } from "../ui/element.js";
import { RecordList } from "../ui/record-list.js";
import { html, repeat } from "../vendor/lit.js";
import "./project-group.js";
import { t } from "./strings.js";
import { sidebarStyles } from "./styles.js";

const OPEN_AT_FIRST = 5;

class ProjectList extends WorksteadElement {
  static styles = sidebarStyles;

  #projects = new RecordList(this, "/v1/projects", () => ({ limit: 15 }));

  render() {
    return html`
      ${this.#projects.render({
        items: (projects) => repeat(projects, ({ id }) => id, this.#renderProject),
        empty: () => html`<p class="state">${t("noProjects")}</p>`,
      })}
      <workstead-project-group .api=${this.api} .opensAtFirst=${true}></workstead-project-group>
    `;
  }

  #renderProject = (project, index) => html`
    <workstead-project-group
      .api=${this.api}
      .project=${project}
      .distinction=${distinction(project, this.#projects.items)}
      .opensAtFirst=${index < OPEN_AT_FIRST}
    ></workstead-project-group>
  `;
}

customElements.define("workstead-project-list", ProjectList);
