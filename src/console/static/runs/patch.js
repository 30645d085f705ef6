// Only this much of a patch is read. The whole file can be downloaded.
const MOST_BYTES = 1024 * 1024;

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const MODE = /^(old|new|new file|deleted file) mode (\d+)$/;
const KINDS = { " ": "same", "+": "added", "-": "removed" };

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Reads the first path of a git patch. Its `lines` are for `<workstead-diff-lines>`. */
export async function readPatch(response) {
  const { bytes, isCut } = await readStart(response.body);
  const patch = { lines: [], modes: {}, isBinary: false, isCut, isUtf8: true };
  let heading, before, after;
  for (const raw of splitLines(bytes)) {
    const { text, isUtf8 } = decode(raw);
    const kind = before === undefined ? undefined : KINDS[text[0]];
    const [hunk, mode] = [text.match(HUNK), text.match(MODE)];
    if (kind) {
      patch.isUtf8 &&= isUtf8;
      patch.lines.push({
        kind,
        text: text.slice(1).replace(/\r$/, ""),
        ending: text.endsWith("\r") ? "crlf" : "lf",
        before: kind === "added" ? null : before++,
        after: kind === "removed" ? null : after++,
      });
    } else if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (before > 1) patch.lines.push({ kind: "gap" });
    } else if (text.startsWith("diff --git ")) {
      // The same heading comes twice when a link replaces a file. Another is of a path below.
      if (text !== (heading ??= text)) return { ...patch, isCut: false };
      before = undefined;
    } else if (text.startsWith("\\")) patch.lines.at(-1).ending = "none";
    else if (mode) patch.modes[mode[1].startsWith("new") ? "after" : "before"] = mode[2];
    else if (text === "GIT binary patch") return { ...patch, isBinary: true };
  }
  return patch;
}

async function readStart(body) {
  const [reader, chunks] = [body.getReader(), []];
  let size = 0;
  while (size <= MOST_BYTES) {
    const { value, done } = await reader.read();
    if (done) break;
    chunks.push(value);
    size += value.length;
  }
  const isCut = size > MOST_BYTES;
  if (isCut) await reader.cancel();
  const bytes = await new Blob(chunks).slice(0, MOST_BYTES).arrayBuffer();
  return { bytes: new Uint8Array(bytes), isCut };
}

/** Leaves out a last line that was cut short. */
function* splitLines(bytes) {
  for (let start = 0, end; (end = bytes.indexOf(0x0a, start)) >= 0; start = end + 1)
    yield bytes.subarray(start, end);
}

/** In a line that is not UTF-8, bytes are spelled like `\xff`, so that no two look the same. */
function decode(bytes) {
  try {
    return { text: utf8.decode(bytes), isUtf8: true };
  } catch {
    const spell = (byte) => (byte < 0x80 ? String.fromCharCode(byte) : `\\x${byte.toString(16)}`);
    return { text: Array.from(bytes, spell).join(""), isUtf8: false };
  }
}
