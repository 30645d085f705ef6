import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { Workstead } from "@workstead/client";
import { token, url } from "./support.mjs";

test("a base is shared, accepted and revoked", async () => {
  const [owner, guest] = [randomUUID(), `同事 100%/${randomUUID()}`];
  const ann = new Workstead(url, { token, onBehalfOf: owner });
  const bob = new Workstead(url, { token, onBehalfOf: guest });
  const grantees = async () => (await ann.grants.list("team").all()).map((one) => one.uid);
  await ann.knowledge.create("team");
  await ann.grants.give("team", guest, "write");
  assert.equal((await bob.grants.accept("team", owner)).accepted, true);
  await bob.grants.leave("team", owner);
  assert.equal((await bob.knowledge.get("team", { owner })).accepted, false);
  await ann.grants.giveEveryone("team", "read");
  assert.deepEqual(await grantees(), [null, guest]);
  await ann.grants.revokeEveryone("team");
  await ann.grants.revoke("team", guest);
  await assert.rejects(bob.knowledge.get("team", { owner }), { code: "knowledge_base_not_found" });
});
