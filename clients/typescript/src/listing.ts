/** A list that the server answers a page at a time. */

import type { Route } from "./request.js";
import type { Transport } from "./transport.js";

interface Paged {
  items: unknown[];
  next_cursor?: string | null;
}

/** Iterate over it for every item. It asks for each page when that is needed. */
export class Listing<Page extends Paged> implements AsyncIterable<Page["items"][number]> {
  constructor(
    private readonly transport: Transport,
    private readonly route: Route,
    private readonly args: object,
  ) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Page["items"][number], void> {
    for await (const page of this.pages()) yield* page.items as Page["items"][number][];
  }

  /** Every item of every page. */
  async all(): Promise<Page["items"]> {
    const items = [];
    for await (const item of this) items.push(item);
    return items;
  }

  async first(): Promise<Page["items"][number] | undefined> {
    for await (const item of this) return item;
    return undefined;
  }

  /** One page of at most `limit` items, from `cursor` if that was given. */
  page(): Promise<Page> {
    return this.transport.json(this.route, this.args);
  }

  async *pages(): AsyncGenerator<Page, void> {
    let page = await this.page();
    yield page;
    while (page.next_cursor) {
      page = await this.transport.json(this.route, { ...this.args, cursor: page.next_cursor });
      yield page;
    }
  }
}
