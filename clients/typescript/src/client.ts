/** The client. */

import { Files, Workspace } from "./files.js";
import { Resources } from "./generated/resources.js";
import { Projects } from "./projects.js";
import { Runs } from "./runs.js";
import { type ClientOptions, Transport } from "./transport.js";

/** Calls one server as one caller. It holds no connection of its own, so it needs no closing. */
export class Workstead extends Resources {
  constructor(url: string | URL, options: ClientOptions = {}) {
    super(new Transport(url, options));
  }

  get url(): string {
    return this.transport.url;
  }

  /** A client with the same token, which acts for this user. */
  forUser(uid: string): Workstead {
    return new Workstead(this.url, this.transport.optionsWith({ onBehalfOf: uid ?? "" }));
  }

  /** A client with another token, which names no user. */
  withToken(token: string): Workstead {
    return new Workstead(this.url, this.transport.optionsWith({ token, onBehalfOf: undefined }));
  }

  /** The files in one conversation's workdir. */
  files(conversationId: string): Files {
    return new Files(this.transport, conversationId);
  }

  override get workspace(): Workspace {
    return new Workspace(this.transport);
  }

  override get projects(): Projects {
    return new Projects(this.transport);
  }

  override get runs(): Runs {
    return new Runs(this.transport, this);
  }
}
