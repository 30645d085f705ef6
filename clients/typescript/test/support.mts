/** The real server that pytest started, and a proxy in front of it that can misbehave. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";
import { Workstead } from "@workstead/client";

export const url = process.env.WORKSTEAD_URL!;
export const token = process.env.WORKSTEAD_TOKEN!;

export function newUser(): Workstead {
  return new Workstead(url, { token, onBehalfOf: randomUUID() });
}

export async function newWorkdir(user: Workstead) {
  return user.files((await user.conversations.start()).id);
}

export type Fault = (incoming: IncomingMessage, outgoing: ServerResponse) => void;

const PREFIX = "/behind/a/proxy";

function forward(incoming: IncomingMessage, answered: (answer: IncomingMessage) => void) {
  const { method, headers } = incoming;
  const upstream = request(url + incoming.url!.slice(PREFIX.length), { method, headers }, answered);
  incoming.pipe(upstream.on("error", () => incoming.destroy()));
  return upstream;
}

export const passOn: Fault = (incoming, outgoing) => {
  const upstream = forward(incoming, (answer) => {
    outgoing.writeHead(answer.statusCode!, answer.headers).flushHeaders();
    answer.pipe(outgoing);
  });
  outgoing.on("close", () => upstream.destroy());
};

/** The server does the work, and the client never hears. */
export const loseAnswer: Fault = (incoming, outgoing) => {
  forward(incoming, (answer) => answer.resume().on("end", () => outgoing.destroy()));
};

export const staySilent: Fault = () => {};

/** Pass on the answer's body up to where `end` says, and then hang up. */
export function cutShort(end: (body: string) => number): Fault {
  return (incoming, outgoing) => {
    forward(incoming, (answer) => {
      let body = "";
      answer.setEncoding("utf8").on("data", (chunk) => {
        const length = end((body += chunk));
        if (length < 0 || answer.destroyed) return; // Buffered chunks come even after `destroy`.
        answer.destroy();
        outgoing.writeHead(answer.statusCode!, answer.headers);
        outgoing.write(body.slice(0, length), () => outgoing.socket?.end());
      });
    });
  };
}

export function answer(status: number, body: string, headers: Record<string, string> = {}): Fault {
  return (incoming, outgoing) => {
    incoming.resume().on("end", () => outgoing.writeHead(status, headers).end(body));
  };
}

export function refuse(status: number, code: string, retryAfter = "0"): Fault {
  return answer(status, JSON.stringify({ code, detail: "Not now." }), {
    "Retry-After": retryAfter,
  });
}

/** A new user behind a path prefix. Each request meets the next of `faults`, if there is one. */
export async function behindProxy(t: TestContext) {
  const faults: Fault[] = [];
  const requests: string[] = [];
  const proxy = createServer((incoming, outgoing) => {
    requests.push(`${incoming.method} ${incoming.url}`);
    (faults.shift() ?? passOn)(incoming, outgoing);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    proxy.close();
    proxy.closeAllConnections();
  });
  const base = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}${PREFIX}/`;
  const onBehalfOf = randomUUID();
  const user = new Workstead(base, { token, onBehalfOf });
  return { user, direct: new Workstead(url, { token, onBehalfOf }), faults, requests };
}
