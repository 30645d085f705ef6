/** Making a project together with its folder. */

import { OutcomeUnknown } from "./errors.js";
import { Conflict, PathNotFound, RequestIdReused } from "./generated/errors.js";
import {
  type ProjectsLinkOptions,
  ProjectsResource,
  WorkspaceResource,
} from "./generated/resources.js";
import type { ProjectDetail } from "./generated/types.js";
import type { CallOptions } from "./request.js";
import { isTransient, newRequestId } from "./retries.js";

export interface ProjectsCreateOptions extends ProjectsLinkOptions {
  /** Use this folder, and make it if it is missing. */
  path?: string | undefined;
}

const MOST_FOLDER_BYTES = 200;
const MOST_RENAMES = 3;
/** The folder that holds conversations' own directories, which no project should take. */
const MANAGED = "projects";

export class Projects extends ProjectsResource {
  readonly #workspace = new WorkspaceResource(this.transport);

  /**
   * Make a new folder in the workspace, and link it. The folder is named after the project, with a
   * suffix if that name is taken. A repeat with the same `request_id` gives the same project.
   */
  async create(name: string, options: ProjectsCreateOptions = {}): Promise<ProjectDetail> {
    const { path, ...fields } = options;
    const call = { signal: options.signal, timeout: options.timeout, retries: options.retries };
    const request_id = options.request_id ?? newRequestId();
    const link = (folder: string) =>
      this.link(name, { mode: "linked", path: folder }, { ...fields, request_id });

    const plain = folderName(name);
    // No other request has this name, so a folder that has it is from an earlier try of ours.
    const own = path ?? `${plain}-${shortHash(request_id)}`;
    try {
      // Before any folder is made, this finds a repeat, and has the server check the fields.
      return await link(own);
    } catch (error) {
      if (error instanceof RequestIdReused && path == null) return link(plain);
      if (!(error instanceof PathNotFound)) throw error;
    }
    await this.#workspace.mkdir(own, call);
    if (path != null) return link(path);

    const renamed = plain.toLowerCase() !== MANAGED && (await this.#rename(own, plain, call));
    const [folder, other] = renamed ? [plain, own] : [own, plain];
    try {
      return await link(folder);
    } catch (error) {
      if (isTransient(error)) throw error;
      // The server keeps a folder that is in use or not empty.
      await this.#workspace.delete(folder, call).catch(() => {});
      if (error instanceof RequestIdReused) return link(other); // The same request, twice at once.
      throw error;
    }
  }

  /** Whether it got the plain name. If an answer is lost, the old name's absence tells. */
  async #rename(own: string, plain: string, call: CallOptions): Promise<boolean> {
    for (let tries = 0; tries < MOST_RENAMES; tries++) {
      try {
        await this.#workspace.move(own, plain, call);
        return true;
      } catch (error) {
        if (error instanceof Conflict || error instanceof PathNotFound) break;
        if (!(error instanceof OutcomeUnknown)) throw error;
      }
    }
    try {
      await this.#workspace.list({ ...call, path: own, limit: 1 }).page();
      return false;
    } catch (error) {
      if (error instanceof PathNotFound) return true;
      throw error;
    }
  }
}

/** One visible folder, whatever the name holds. */
function folderName(name: string): string {
  const safe = name.replace(/[/\\:\x00-\x1f\x7f]+/g, "-");
  const { read } = new TextEncoder().encodeInto(safe, new Uint8Array(MOST_FOLDER_BYTES));
  return safe.slice(0, read).replace(/^[ .-]+|[ .-]+$/g, "") || "project";
}

/** FNV-1a, since a plain-http page has no `crypto.subtle`. The Python client must match it. */
function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
