import sentences from "./sentence-strings.js";

const ICONS = {
  Project: "folder",
  Conversation: "chat",
  Document: "document",
  KnowledgeBase: "book",
  Grant: "book",
  Checkout: "link",
  Run: "spark",
  File: "file",
};

export const KINDS = Object.keys(ICONS);

export const typeOf = (event) => event.type.replace("workstead.", "");

export const kindOf = (event) => KINDS.find((kind) => typeOf(event).startsWith(kind));

export const iconOf = (event) => ICONS[kindOf(event)] ?? "history";

export const typesOf = (kind) => Object.keys(sentences.en).filter((type) => type.startsWith(kind));

/** The id of the run that an event is about, or that caused it. */
export const runOf = (event) => (kindOf(event) === "Run" ? event.subject : event.run);
