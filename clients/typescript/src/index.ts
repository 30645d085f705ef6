/** `@workstead/client`: the Workstead API, for Node and browsers. */

export { Workstead } from "./client.js";
export type { Content } from "./content.js";
export type { Download } from "./download.js";
export * from "./errors.js";
export type { Files, Workspace } from "./files.js";
export * from "./generated/errors.js";
export type * from "./generated/resources.js";
export type * from "./generated/types.js";
export type { Listing } from "./listing.js";
export type { Projects, ProjectsCreateOptions } from "./projects.js";
export type { CallOptions, Conditions, DownloadConditions } from "./request.js";
export type { ActiveRun, Runs } from "./runs.js";
export type { ClientOptions } from "./transport.js";
