import assert from "node:assert/strict";
import { createReadStream, readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { test } from "node:test";
import * as sdk from "@workstead/client";
import { behindProxy, cutShort, newUser, newWorkdir, refuse, token } from "./support.mjs";

test("every kind of content arrives byte for byte", async () => {
  const files = await newWorkdir(newUser());
  const text = "\ufeff计划\r\n😀";
  const bytes = new TextEncoder().encode(text);
  const kinds: sdk.Content[] = [
    text,
    bytes,
    bytes.slice().buffer,
    Buffer.from(`..${text}`).subarray(2),
    new Blob([text]),
    new Blob([text]).stream(),
    Readable.from(text.split("")),
  ];
  for (const [number, content] of kinds.entries()) {
    const path = `a+b %41 #?&${number}.txt`;
    assert.equal((await files.write(path, content)).path, path);
    assert.deepEqual(await files.readBytes(path), bytes);
    assert.equal(await files.read(path), text);
  }
});

test("a file streams up from disk, across, and down", async () => {
  const files = await newWorkdir(newUser());
  const source = new URL("../node_modules/typescript/lib/lib.dom.d.ts", import.meta.url);
  await files.write("first", createReadStream(source));
  await files.write("second", await files.download("first"));
  const chunks = [];
  for await (const chunk of await files.download("second")) chunks.push(chunk);
  assert.ok(chunks.length > 1 && Buffer.concat(chunks).equals(readFileSync(source)));
  assert.equal((await files.readBytes("second", { range: "bytes=0-9" })).length, 10);
});

test("content that is wrong, used or failing leaves the file as it was", async () => {
  const files = await newWorkdir(newUser());
  const used = Readable.from(["kept"]);
  await files.write("a", used);
  async function* failing() {
    yield "half";
    throw new Error("The disk is gone.");
  }
  await assert.rejects(files.write("a", used), /read already/);
  await assert.rejects(files.write("a", failing()), /disk is gone/);
  await assert.rejects(files.write("a", createReadStream("missing")), { code: "ENOENT" });
  for (const wrong of [{}, undefined, [1]])
    await assert.rejects(files.write("a", wrong as never), TypeError);
  await assert.rejects(files.upload("a", Readable.from(["new"])), sdk.PathExists);
  await assert.rejects(files.write("../a", "new"), sdk.InvalidPath);
  assert.equal(await files.read("a"), "kept");
});

test("a refused upload is sent again, unless it is a stream", async (t) => {
  const { user, faults } = await behindProxy(t);
  faults.push(refuse(429, "too_many_requests"));
  await user.workspace.write("a", new Blob(["whole"]));
  faults.push(refuse(429, "too_many_requests"));
  await assert.rejects(user.workspace.write("a", Readable.from(["new"])), sdk.TooManyRequests);
  const stranger = user.withToken(`${token}x`);
  await assert.rejects(stranger.workspace.write("a", Readable.from(["new"])), sdk.Unauthenticated);
  assert.equal(await user.workspace.read("a"), "whole");
});

test("a download that is cut short goes on, unless the file has changed", async (t) => {
  const { user, faults } = await behindProxy(t);
  await user.workspace.write("a", "whole");
  faults.push(cutShort(() => 2));
  assert.equal(await user.workspace.read("a"), "whole");
  faults.push(cutShort(() => 2));
  const download = await user.workspace.download("a");
  await user.workspace.write("a", Uint8Array.of(0xff, 0, 0, 0, 0));
  await assert.rejects(download.text(), sdk.ConnectionFailed);
  await assert.rejects(user.workspace.read("a"), /not valid/);
});

test("a document keeps its name, and its Markdown can be replaced", async () => {
  const { knowledge, documents } = newUser();
  await knowledge.create("kb");
  const filename = '第一 "plan" 100%.md';
  const added = await documents.add("kb", Readable.from(["# One\n"]), { filename });
  assert.equal(added.filename, filename);
  await documents.write("kb", added.id, "# 二\n");
  assert.equal(await documents.read("kb", added.id), "# 二\n");
  const { items } = await knowledge.searchAll("二");
  assert.deepEqual(
    items.map((hit) => [hit.knowledge_base, hit.document_id]),
    [["kb", added.id]],
  );
});

test("a note is appended to, reverted, renamed and found by name", async () => {
  const { documents } = newUser();
  const { id } = await documents.appendByName("default", "notes/a.md", "One");
  await documents.append("default", id, "Two");
  assert.equal(await documents.read("default", id), "One\nTwo");
  await documents.revert("default", id, 1);
  await documents.rename("default", id, "notes/100%.md");
  const found = [];
  for await (const it of documents.list("default", { prefix: "notes/100%" })) found.push(it.version);
  assert.deepEqual(found, [4]);
});
