import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import * as sdk from "@workstead/client";
import { answer, behindProxy, cutShort, newUser, refuse } from "./support.mjs";

/** Ends in the middle of the second event. */
const afterOneEvent = cutShort((body) =>
  body.split("\n\n").length > 2 ? body.indexOf("\n\n") + 40 : -1,
);

test("the feed goes on across lost connections, with no skip or repeat", async (t) => {
  const { user, direct, faults } = await behindProxy(t);
  for (const name of "abc") await direct.workspace.mkdir(name);
  faults.push(afterOneEvent, refuse(503, "busy"), answer(502, "Bad gateway"), afterOneEvent);
  const paths: string[] = [];
  for await (const event of user.events.follow({ retries: 0 })) {
    if (event.type !== "workstead.FileDirectoryMade") continue;
    paths.push(event.data.path);
    // @ts-expect-error The type says which data there is.
    event.data.title;
    if (event.data.path === "c") await direct.workspace.mkdir("d");
    if (event.data.path === "d") break;
  }
  assert.deepEqual([paths, faults], [[..."abcd"], []]);
});

test("following ends when the log is another one, or the token is refused", async (t) => {
  const { user, direct, faults } = await behindProxy(t);
  for (const name of "ab") await direct.workspace.mkdir(name);
  const restored = 'data: {"source": "/workstead/other", "position": "9"}\n\n';
  for (const [fault, error] of [
    [answer(200, restored, { "Content-Type": "text/event-stream" }), sdk.FeedReplaced],
    [refuse(401, "unauthenticated"), sdk.Unauthenticated],
  ] as const) {
    faults.push(afterOneEvent, fault);
    const events = user.events.follow();
    await events.next();
    await assert.rejects(events.next(), error);
  }
});

test("a signal ends a feed that is idle, even after a garbage collection", async () => {
  const user = newUser();
  await user.workspace.mkdir("a");
  const controller = new AbortController();
  const events = user.events.follow({ type: "FileDirectoryMade", signal: controller.signal });
  await events.next();
  const waiting = events.next();
  await setImmediate();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  controller.abort();
  await assert.rejects(waiting, { name: "AbortError" });
});

test("following ends at `until`, and not at a break", async (t) => {
  const { user, direct, faults } = await behindProxy(t);
  for (const name of "abcd") await direct.workspace.mkdir(name);
  const wanted = (await direct.events.list().all()).slice(0, -1);
  faults.push(afterOneEvent);
  const seen = [];
  for await (const event of user.events.follow({ until: wanted.at(-1)!.position })) seen.push(event);
  assert.deepEqual([seen, faults], [wanted, []]);
});
