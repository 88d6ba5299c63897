/** An element as every engine can tell of it. Markup would not do, because each serializes in its own way. */
export interface Found {
  readonly tag: string;
  readonly attributes: Readonly<Record<string, string>>;
  /** Of all its descendants. */
  readonly text: string;
  /** Of the text nodes that are its children. */
  readonly ownText: string;
}

/** Pages are given as UTF-8, so that no engine gains or loses by how it detects an encoding. */
export interface QueryEngine {
  readonly name: string;
  readonly version: string;
  find(page: Buffer, selector: string): Promise<Found[]>;
  /** The milliseconds that it takes to go from the bytes of all the pages to their matches. */
  time(pages: readonly Buffer[], selector: string): Promise<number>;
  close?(): Promise<void>;
}

/** A pass over a few small pages is too short to time, so it is repeated for this long. */
export const MIN_TIMED_MS = 25;

/** An engine that runs in this process. */
export function inProcess<Element>(
  name: string,
  version: string,
  select: (page: Buffer, selector: string) => readonly Element[],
  describe: (element: Element) => Found,
): QueryEngine {
  return {
    name,
    version,
    find: async (page, selector) => select(page, selector).map(describe),
    async time(pages, selector) {
      const start = performance.now();
      let passes = 0;
      for (; performance.now() - start < MIN_TIMED_MS; passes++) for (const page of pages) select(page, selector);
      return (performance.now() - start) / passes;
    },
  };
}
