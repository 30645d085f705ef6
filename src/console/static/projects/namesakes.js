const SHORT_ID = 8;

const asRead = (name) => name.normalize("NFKC").toLowerCase();

/**
 * What tells a project from the `others` that have its name: its directory, and the start of its id
 * if they share that too. It is empty if the name is enough.
 */
export function distinction({ id, name, workdir_path: path }, others) {
  const namesakes = others.filter(
    (other) => other.id !== id && other.name && asRead(other.name) === asRead(name),
  );
  if (!namesakes.length) return "";
  const shared = namesakes.some((other) => other.workdir_path === path);
  return shared ? `${path} · ${id.slice(0, SHORT_ID)}` : path;
}

/** A project's name as one line of text, which none of the `others` has. */
export function distinctName(project, others) {
  const detail = distinction(project, others);
  return detail ? `${project.name} (${detail})` : project.name;
}
