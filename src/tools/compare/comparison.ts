import { messageOf } from '../../util/errors.js';
import { cutPair } from '../report/wording.js';
import type { QueryEngine } from './engine.js';
import { WEIR } from './libraries.js';
import { type PortableQuery, toPortableQuery } from './portable-query.js';

/** Pages take turns within a batch, so that the processor can't learn one by heart, and memory stays flat. */
const BATCH_PAGES = 100;
const BATCH_BYTES = 8 * 1024 * 1024;
const ROUNDS = 3;
const EXCERPT_LENGTH = 100;

export interface Difference {
  readonly page: string;
  /** How many results each has. */
  readonly weirCount: number;
  readonly count: number;
  /** The first result that differs, counted from 1, and each one's text around the first character that does. */
  readonly at: number;
  readonly weir: string | null;
  readonly other: string | null;
}

export interface EngineReport {
  readonly name: string;
  readonly version: string;
  results: number;
  /** Over the pages on which it didn't throw, and weir's time on just those. */
  ms: number;
  weirMs: number;
  bytes: number;
  readonly differences: Difference[];
  readonly failures: { readonly page: string; readonly message: string }[];
}

export interface ComparisonReport {
  readonly query: string;
  pages: number;
  bytes: number;
  /** weir is first. */
  readonly engines: readonly EngineReport[];
}

function differenceBetween(page: string, ours: readonly string[], theirs: readonly string[]): Difference | undefined {
  const at = (ours.length > theirs.length ? ours : theirs).findIndex((_, index) => ours[index] !== theirs[index]);
  if (at === -1) return undefined;
  const [own, their] = cutPair(ours[at] ?? '', theirs[at] ?? '', EXCERPT_LENGTH);
  const [weir, other] = [at < ours.length ? own : null, at < theirs.length ? their : null];
  return { page, weirCount: ours.length, count: theirs.length, at: at + 1, weir, other };
}

/** Runs one query in weir and in other engines, over one page after another. */
export class EngineComparison {
  private readonly report: ComparisonReport;
  private readonly portable: PortableQuery;
  private readonly engines: readonly QueryEngine[];
  /** Each page, and by engine whether it threw. */
  private batch: { readonly utf8: Buffer; readonly failed: readonly boolean[] }[] = [];

  constructor(query: string, others: readonly QueryEngine[]) {
    this.portable = toPortableQuery(query);
    this.engines = [WEIR, ...others];
    const engines = this.engines.map(({ name, version }) => {
      return { name, version, results: 0, ms: 0, weirMs: 0, bytes: 0, differences: [], failures: [] };
    });
    this.report = { query, pages: 0, bytes: 0, engines };
  }

  /** Finding the results also warms each engine up for its timing. */
  async add(page: string, utf8: Buffer): Promise<void> {
    const { report, portable } = this;
    const resultsIn = async (engine: QueryEngine): Promise<string[]> =>
      portable.readResults(await engine.find(utf8, portable.selector));
    const ours = await resultsIn(WEIR);
    const failed = this.engines.map(() => false);
    for (const [index, engine] of this.engines.entries()) {
      const own = report.engines[index];
      try {
        const theirs = engine === WEIR ? ours : await resultsIn(engine);
        own.results += theirs.length;
        const difference = differenceBetween(page, ours, theirs);
        if (difference !== undefined) own.differences.push(difference);
      } catch (error) {
        own.failures.push({ page, message: messageOf(error).split('\n', 1)[0] });
        failed[index] = true;
      }
    }
    report.pages++;
    report.bytes += utf8.length;
    this.batch.push({ utf8, failed });
    const bytes = this.batch.reduce((sum, each) => sum + each.utf8.length, 0);
    if (this.batch.length >= BATCH_PAGES || bytes >= BATCH_BYTES) await this.timeBatch();
  }

  async finish(): Promise<ComparisonReport> {
    await this.timeBatch();
    return this.report;
  }

  /** The engines take turns, so that a busy spell of the machine falls on all alike. Each keeps its best round. */
  private async timeBatch(): Promise<void> {
    const batch = this.batch.splice(0);
    const { selector } = this.portable;
    const entries = this.engines
      .map((engine, index) => {
        const pages = batch.filter(({ failed }) => !failed[index]).map(({ utf8 }) => utf8);
        return { engine, pages, own: this.report.engines[index], ms: Infinity, weirMs: Infinity };
      })
      .filter(({ pages }) => pages.length > 0);
    for (let round = 0; round < ROUNDS; round++) {
      for (const entry of entries) {
        entry.ms = Math.min(entry.ms, await entry.engine.time(entry.pages, selector));
        const weirMs = entry.pages.length === batch.length ? entries[0].ms : await WEIR.time(entry.pages, selector);
        entry.weirMs = Math.min(entry.weirMs, weirMs);
      }
    }
    for (const { own, pages, ms, weirMs } of entries) {
      own.ms += ms;
      own.weirMs += weirMs;
      own.bytes += pages.reduce((sum, page) => sum + page.length, 0);
    }
  }
}
