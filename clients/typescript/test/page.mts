/** Runs in Chromium, on another origin than the server's. */

import { Workstead } from "@workstead/client";

export async function work(url: string, token: string) {
  const user = new Workstead(url, { token, onBehalfOf: "浏览器" });
  const { id } = await user.conversations.start();
  const runId = await user.runs.start(id, async (run) => {
    await run.files.write("attached.txt", new File(["计划"], "attached.txt"));
    await run.files.write("streamed.txt", (await run.files.download("attached.txt")).body);
    return run.id;
  });
  const files = user.files(id);
  const download = await files.download("streamed.txt");
  await user.knowledge.create("kb");
  const events = user.events.follow({ type: "workstead.FileWritten" });
  const { value: event } = await events.next();
  await events.return();
  const seen = {
    secure: isSecureContext,
    changes: (await user.runs.changes(runId, { limit: 1 }).all()).map((change) => change.path),
    text: await download.text(),
    document: (await user.documents.add("kb", new File(["# Plan"], 'a "plan".md'))).filename,
    stale: await files.write("attached.txt", "", { if_match: download.etag }).catch((e) => e.name),
    followed: event?.type === "workstead.FileWritten" && event.data.path.split("/").pop(),
  };
  await user.runs.undo(runId);
  return { ...seen, left: await files.list().all() };
}
