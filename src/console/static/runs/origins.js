/** An undo is a run too, and so is the undo of that. Each is named after the run that began it. */
export class Origins {
  #known = new Map();
  #readRun;

  constructor(readRun) {
    this.#readRun = readRun;
  }

  /** Gives each run its `origin`, and `undos`: how many lead from that to it. Odd means undone. */
  async addTo(runs) {
    for (const run of runs) this.#known.set(run.id, run);
    return Promise.all(runs.map(async (run) => ({ ...run, ...(await this.#trace(run)) })));
  }

  async #trace(origin) {
    let undos = 0;
    for (; origin.undoes; undos++) {
      const id = origin.undoes;
      if (!this.#known.has(id)) this.#known.set(id, await this.#readRun(id));
      origin = this.#known.get(id);
    }
    return { origin, undos };
  }
}
