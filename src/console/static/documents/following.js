import { followChanges } from "../api/changes.js";
import { changesDocuments } from "../api/paths.js";

const SHARED_POLL_MS = 15_000;

/** Calls `refresh` when the documents of `host.client` may have changed. */
export function followDocuments(host, refresh) {
  followChanges(host, host.client.api, changesDocuments, refresh);
  if (!host.client.isOwn) pollShared(host, refresh);
}

/** An offer, and a change in a shared base, are events in the owner's feed, not in the guest's. */
export function pollShared(host, refresh) {
  const timer = setInterval(() => document.hidden || refresh(), SHARED_POLL_MS);
  host.connection.addEventListener("abort", () => clearInterval(timer));
}
