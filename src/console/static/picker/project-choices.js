import { Inspection } from "../projects/inspection.js";
import { distinction } from "../projects/namesakes.js";
import { isUnavailable } from "../projects/unavailable.js";
import { choice } from "./choice.js";
import { SearchableList } from "./searchable-list.js";
import { t } from "./strings.js";

/** The selectable projects, each marked if its directory is unavailable. */
export class ProjectChoices extends SearchableList {
  #host;
  #choose;
  #inspections = new Map();

  constructor(host, choose) {
    super(host, "/v1/projects", choose);
    this.#host = host;
    this.#choose = choose;
  }

  /** Directories change with no event, so each opening looks at them afresh. */
  open() {
    this.#inspections.clear();
    super.open();
  }

  render(chosen) {
    const row = (project) =>
      choice({
        iconName: "folder",
        title: project.name,
        detail: distinction(project, this.items) || project.workdir_path,
        warning: isUnavailable(this.#inspected(project)) && t("unavailable"),
        chosen: project.id === chosen?.id,
        choose: () => this.#choose(project),
      });
    return this.renderResults(row, t("noProjects"));
  }

  #inspected(project) {
    const key = `${project.id} ${project.version}`;
    if (!this.#inspections.has(key)) {
      this.#inspections.set(key, new Inspection(this.#host));
      this.#inspections.get(key).inspect(project.id);
    }
    return this.#inspections.get(key).project ?? project;
  }
}
