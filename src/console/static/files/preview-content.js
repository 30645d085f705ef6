export const TEXT_LIMIT = 256 * 1024;
const IMAGE_LIMIT = 25 * 1024 * 1024;
const LINES_AROUND = 100;

// SVG is left out: opened in a tab of its own, its blob could run scripts. It shows as text.
const RASTER_IMAGE = /^image\/(png|jpeg|gif|webp|avif|bmp)$/;

/**
 * Resolves to `{ image }`, a blob; to `{ text, truncated }`; to `{ around, truncated }` for a file
 * with a `line`; or to `{}` for anything else.
 */
export async function readPreview(store, file) {
  if (file.line) return readAround(store, file);
  const { size } = file;
  const truncated = size > TEXT_LIMIT;
  const headers = truncated ? { Range: `bytes=0-${TEXT_LIMIT - 1}` } : {};
  const start = await store.read(file, { headers });
  if (RASTER_IMAGE.test(start.headers.get("Content-Type")) && size <= IMAGE_LIMIT) {
    return { image: await (truncated ? await store.read(file) : start).blob() };
  }
  const text = decode(await start.arrayBuffer(), truncated);
  return text === null || text.includes("\0") ? {} : { text, truncated };
}

async function readAround(store, { path, line }) {
  const offset = Math.max(line - 1 - LINES_AROUND, 0);
  const { content, next_offset } = await store.lines(path, offset, 2 * LINES_AROUND);
  const lines = content.split(/(?<=\n|\r(?!\n))/);
  const before = lines.splice(0, line - 1 - offset).join("");
  const around = { before, line: lines.shift(), after: lines.join("") };
  return { around, truncated: offset > 0 || next_offset !== null };
}

function decode(bytes, truncated) {
  try {
    // Streaming tolerates a character that the range cut in half.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: truncated });
  } catch {
    return null;
  }
}
