import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { Unauthenticated } from "@workstead/client";
import { behindProxy, newUser, refuse } from "./support.mjs";

test("a run's work is listed and undone", async () => {
  const alice = newUser();
  const conversation = await alice.conversations.start({ external_id: "thread-1" });
  const run = await alice.runs.start(conversation.id, async (run) => {
    await run.files.write("plan.md", "Ship it.");
    return run;
  });
  assert.equal(run.status, "finished");
  await assert.rejects(run.files.write("late.md", ""), Unauthenticated);
  assert.deepEqual(
    (await alice.runs.changes(run.id).all()).map((one) => one.path),
    ["plan.md"],
  );
  assert.equal((await alice.runs.undo(run.id, { dry_run: true })).changes.length, 1);
  assert.equal((await alice.runs.undo(run.id)).undoes, run.id);
  assert.deepEqual(await alice.files(conversation.id).list().all(), []);
});

test("a run is finished when its work throws, and the work's error is the one seen", async (t) => {
  const { user, faults } = await behindProxy(t);
  const { id } = await user.conversations.start();
  await assert.rejects(
    user.runs.start(id, () => assert.fail("Crashed.")),
    /Crashed/,
  );
  assert.equal((await user.runs.list().all())[0]?.status, "finished");
  const unfinishable = () => (faults.push(refuse(500, "internal_error")), assert.fail("Crashed."));
  await assert.rejects(user.runs.start(id, unfinishable), /Crashed/);
});

test("`await using` renews a run, past a failed renewal, and finishes it", async (t) => {
  const { user, direct, faults } = await behindProxy(t);
  const { id } = await user.conversations.start();
  {
    await using run = await user.runs.start(id, { expires_in: 6 });
    faults.push(refuse(503, "database_unavailable"));
    const signal = AbortSignal.timeout(20_000);
    for await (const _ of direct.events.follow({ type: "workstead.RunRenewed", signal })) break;
    assert.deepEqual([faults, (await direct.runs.get(run.id)).status], [[], "running"]);
  }
  assert.equal((await user.runs.list().all())[0]?.status, "finished");
});

test("a CommonJS program ends by itself, though its run is being kept alive", async () => {
  const program = new URL("program.cjs", import.meta.url).pathname;
  const { stdout } = await promisify(execFile)(process.execPath, [program], { timeout: 30_000 });
  assert.equal(stdout, "running\n");
});

test("a patch keeps bytes that are not UTF-8", async () => {
  const alice = newUser();
  const { id } = await alice.conversations.start();
  const line = Buffer.from("café\r\n", "latin1");
  const runId = await alice.runs.start(id, async (run) => {
    await run.files.write("menu.txt", line);
    return run.id;
  });
  assert.ok(Buffer.from(await alice.runs.diff(runId)).includes(line));
});
