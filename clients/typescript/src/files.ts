/** The generated file routes, with whole-file reading and writing on top. */

import type { Content } from "./content.js";
import {
  type FilesDownloadOptions,
  FilesResource,
  type FilesUploadOptions,
  type WorkspaceDownloadOptions,
  WorkspaceResource,
  type WorkspaceUploadOptions,
} from "./generated/resources.js";
import type { Entry } from "./generated/types.js";

/** One conversation's workdir. */
export class Files extends FilesResource {
  /** Upload a file, and replace any that is there. */
  write(path: string, content: Content, options: FilesUploadOptions = {}): Promise<Entry> {
    return this.upload(path, content, { overwrite: true, ...options });
  }

  /** The whole of a UTF-8 file, with its line endings as they are. */
  async read(path: string, options: FilesDownloadOptions = {}): Promise<string> {
    return (await this.download(path, options)).text();
  }

  async readBytes(path: string, options: FilesDownloadOptions = {}): Promise<Uint8Array> {
    return (await this.download(path, options)).bytes();
  }
}

/** All of a user's files. */
export class Workspace extends WorkspaceResource {
  /** Upload a file, and replace any that is there. */
  write(path: string, content: Content, options: WorkspaceUploadOptions = {}): Promise<Entry> {
    return this.upload(path, content, { overwrite: true, ...options });
  }

  /** The whole of a UTF-8 file, with its line endings as they are. */
  async read(path: string, options: WorkspaceDownloadOptions = {}): Promise<string> {
    return (await this.download(path, options)).text();
  }

  async readBytes(path: string, options: WorkspaceDownloadOptions = {}): Promise<Uint8Array> {
    return (await this.download(path, options)).bytes();
  }
}
