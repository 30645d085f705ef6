import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { inspect } from "node:util";
import * as sdk from "@workstead/client";
import { Workstead } from "@workstead/client";
import {
  answer,
  behindProxy,
  cutShort,
  loseAnswer,
  newUser,
  newWorkdir,
  passOn,
  refuse,
  staySilent,
  token,
  url,
} from "./support.mjs";

test("a list is read a page at a time", async (t) => {
  const { user, direct, requests } = await behindProxy(t);
  for (const title of "abcde") await direct.conversations.start({ title });
  const listing = user.conversations.list({ limit: 2 });
  assert.deepEqual(
    (await listing.all()).map((one) => one.title),
    [..."edcba"],
  );
  assert.equal(requests.length, 3);
  for await (const _ of listing) break;
  assert.equal(requests.length, 4);
  assert.equal((await listing.page()).items.length, 2);
});

test("each code has its error, with the answer's members", async () => {
  const user = newUser();
  const first = await user.conversations.start({ external_id: "a+b c" });
  assert.deepEqual(await user.conversations.list({ external_id: "a+b c" }).all(), [first]);
  const error = await user.conversations.start({ external_id: "a+b c" }).catch((error) => error);
  assert.ok(error instanceof sdk.ExternalIdExists && error instanceof sdk.Conflict);
  assert.deepEqual([error.status, error.problem.conversation_id], [409, first.id]);
  await assert.rejects(
    user.conversations.update(first.id, { title: "x", if_match: 99 }),
    sdk.StaleVersion,
  );
  await user.conversations.update(first.id, { title: "x", if_match: first.version });
  await assert.rejects(user.conversations.get(first.id, { if_none_match: "*" }), sdk.NotModified);
  // @ts-expect-error A misspelled field is refused by the types, and by the server.
  await assert.rejects(user.conversations.list({ externalId: "x" }).all(), /externalId/);
  await assert.rejects(user.workspace.list("folder" as never).all(), /go in an object/);
});

test("a uid arrives as it was given, and an id leads to no other route", async () => {
  const uid = "张 three+3%41@example.com";
  const user = new Workstead(url, { token, onBehalfOf: uid });
  await user.conversations.start();
  assert.equal((await user.events.list().all())[0]?.uid, uid);
  for (const id of ["", ".", "..", "a/workdir", undefined as never]) {
    await assert.rejects(user.conversations.get(id), TypeError);
  }
});

test("a start whose answer is lost or cut short makes one conversation", async (t) => {
  const { user, faults } = await behindProxy(t);
  faults.push(
    loseAnswer,
    cutShort(() => 10),
  );
  const conversation = await user.conversations.start();
  assert.deepEqual(await user.conversations.list().all(), [conversation]);
});

test("a project and its folder are made once, whichever answer is lost", async (t) => {
  const { user, faults } = await behindProxy(t);
  for (const step of [0, 1, 2, 3]) {
    faults.push(...Array(step).fill(passOn), loseAnswer);
    assert.equal((await user.projects.create(`Q/${step}`)).workdir_path, `Q-${step}`);
  }
  const namesake = await user.projects.create("Q/0", { request_id: "again 长" });
  assert.equal(namesake.workdir_path, "Q-0-cb382c5c"); // As in the Python client.
  assert.equal((await user.projects.create("Q/0", { request_id: "again 长" })).id, namesake.id);
  await assert.rejects(user.projects.create(""), sdk.InvalidRequest);
  assert.equal((await user.projects.list().all()).length, 5);
  assert.equal((await user.workspace.list().all()).length, 5);
});

test("a change that may have been made is not repeated, and a refused one is", async (t) => {
  const { user, direct, faults, requests } = await behindProxy(t);
  await direct.workspace.write("a", "one");
  faults.push(loseAnswer);
  await assert.rejects(user.workspace.move("a", "b"), sdk.OutcomeUnknown);
  faults.push(refuse(503, "storage_unavailable"));
  await assert.rejects(user.workspace.move("b", "c"), sdk.StorageUnavailable);
  assert.equal(requests.length, 2);
  faults.push(refuse(429, "too_many_requests"));
  assert.equal((await user.workspace.move("b", "c")).path, "c");
});

test("Retry-After is waited for, unless it is too long or the retries are used up", async (t) => {
  const { user, faults } = await behindProxy(t);
  faults.push(refuse(503, "busy", "1"));
  const start = performance.now();
  await user.tokens.me();
  assert.ok(performance.now() - start >= 990);
  faults.push(refuse(503, "busy", "3600"));
  await assert.rejects(user.tokens.me(), { name: "Busy", retryAfter: 3600 });
  faults.push(refuse(503, "busy"), refuse(429, "too_many_requests"));
  await assert.rejects(user.tokens.me({ retries: 1 }), sdk.TooManyRequests);
});

test("a call ends at its time-out or its signal, and leaves no listener", async (t) => {
  const { user, faults } = await behindProxy(t);
  const controller = new AbortController();
  const { signal } = controller;
  await user.tokens.me({ signal });
  faults.push(staySilent);
  await assert.rejects(user.tokens.me({ signal, timeout: 200, retries: 0 }), sdk.TimedOut);
  assert.deepEqual(getEventListeners(signal, "abort"), []);
  faults.splice(0, 1, () => controller.abort(new Error("Enough.")));
  await assert.rejects(user.tokens.me({ signal }), /Enough/);
});

test("no token is shown by a client, a run or an error", async (t) => {
  const { user, faults } = await behindProxy(t);
  const run = await user.runs.start((await newWorkdir(user)).conversationId);
  faults.push(answer(400, `<html>Authorization: Bearer ${token}</html>`), answer(200, token));
  const errors = [await user.tokens.me().catch((e) => e), await user.tokens.me().catch((e) => e)];
  assert.deepEqual(
    errors.map((error) => error.code),
    ["unexpected_answer", "unexpected_answer"],
  );
  for (const mistake of [
    () => new Workstead(token),
    () => new Workstead(url, { token: `${token}\nx` }),
  ]) {
    assert.throws(mistake, (error) => errors.push(error) > 0);
  }
  const all = [user, run, run.files, user.runs.list(), errors];
  const shown = inspect(all, { depth: null }) + JSON.stringify(all);
  assert.ok(!shown.includes(token) && !shown.includes(run.token));
});
