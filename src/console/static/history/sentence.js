import { language } from "../i18n/language.js";
import { html } from "../vendor/lit.js";
import { positionOf } from "./event-log.js";
import { kindOf, typeOf } from "./event-types.js";
import sentences from "./sentence-strings.js";
import { t } from "./strings.js";

const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);
const isNote = ({ name }) => name?.startsWith("notes/");
const isRenamed = ({ name, previous }) => name !== previous;

/** By event type, the key of a wording that fits better than the type's own, if one does. */
const VARIANTS = {
  ProjectCreated: (it) => it.selection_status === "implicit" && "implicitProject",
  ConversationStarted: (it) => (it.parent_id ? "subagent" : !it.name && "untitledConversation"),
  ConversationRetitled: (it) => (!it.name ? "titleRemoved" : !it.previous && "firstTitle"),
  DocumentAdded: (it) => isNote(it) && "noteAdded",
  DocumentAppended: (it) => isNote(it) && "noteAppended",
  DocumentRestored: (it) => isRenamed(it) && "restoredAs",
  GrantAccepted: (it) => it.actor === it.grantee && "ownShareAccepted",
  RunStarted: (it) => it.undoes && "undo",
  RunFinished: (it) => (it.undoes ? "undoFinished" : it.by !== "platform" && `endedBy.${it.by}`),
  FileWritten: (it) => it.replaces && "fileChanged",
  FileMoved: (it) => folderOf(it.previous) === folderOf(it.name) && "fileRenamed",
  FileRestored: (it) => isRenamed(it) && "restoredAs",
};

export const runName = (id) => t("runActor", { id: id.slice(0, 8) });

/** What the event's subject was called just after it. */
export function nameIn(event, names) {
  if (kindOf(event) === "File") return event.data.path;
  return names.of(
    kindOf(event) === "Grant" ? event.data.base_id : event.subject,
    positionOf(event),
  );
}

function valuesOf(event, names) {
  const { data, run, subject } = event;
  const position = positionOf(event);
  return {
    ...data,
    actor: run ? runName(run) : event.actor,
    type: typeOf(event),
    name: nameIn(event, names),
    previous: kindOf(event) === "File" ? data.previous_path : names.of(subject, position - 1),
    replaces: Boolean(data.previous),
    undoes: names.run(subject).undoes,
    project: names.of(data.project_id, position),
    grantee: data.grantee ?? t("everyone"),
    access: t(data.access === "write" ? "writeAccess" : "readAccess"),
  };
}

/** Who did what, with the names of its time in bold. */
export function sentence(event, names) {
  const values = valuesOf(event, names);
  const wordings = sentences[language()];
  const variant = VARIANTS[values.type]?.(values);
  return (wordings[variant] ?? wordings[values.type] ?? wordings.unknown)
    .split(/\{(\w+)\}/)
    .map((part, index) =>
      index % 2 ? html`<b><bdi>${values[part] || t("untitled")}</bdi></b>` : part,
    );
}

/** For an event of a run itself: its label, and how many files the step changed. */
export function runDetails(event, names) {
  if (kindOf(event) !== "Run") return [];
  const { label, snapshot } = event.data;
  const counts = typeOf(event) === "RunStepTaken" ? snapshot.counts : {};
  const changes = ["added", "modified", "deleted"]
    .filter((change) => counts[change])
    .map((change) => t(`count.${change}`, { count: counts[change] }));
  return [label ?? names.run(event.subject).label, ...changes].filter(Boolean);
}
