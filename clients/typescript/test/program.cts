import { Workstead } from "@workstead/client";

async function main() {
  const { WORKSTEAD_URL, WORKSTEAD_TOKEN } = process.env;
  const user = new Workstead(WORKSTEAD_URL!, { token: WORKSTEAD_TOKEN, onBehalfOf: "commonjs" });
  const run = await user.runs.start((await user.conversations.start()).id);
  run.keepAlive();
  console.log(run.status);
}

main();
