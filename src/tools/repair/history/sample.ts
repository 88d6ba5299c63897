/** The pages that a repair searches on: some of each callback's, and some for every query that ever matches. */
import { digestOf } from '../../../crawler/model/fingerprint.js';
import type { Page } from '../../../document/page/page.js';
import { ROOT } from '../../../document/tree/records.js';
import { groupBy } from '../../../util/group-by.js';
import type { SpiderContext } from '../context.js';
import { flattenItem } from '../proof/outputs.js';
import type { SpiderQuery } from '../recording/query.js';
import { QueryRecorder } from '../recording/recorder.js';
import type { RunPage, RunPages } from '../recording/run-pages.js';
import type { TrialPage } from '../recording/trial.js';
import { type QueryEvidence, spread } from '../search/evidence.js';
import type { PagePairs } from './pairing.js';
import type { RepairLog } from './repair-log.js';

/** Of a larger baseline, the stored items tell which pages are worth running. */
const PAGES_ALWAYS_RUN = 2000;
const PAIRED_PAGES = 80;
const UNPAIRED_PAGES = 30;
const PAGES_OF_RARE_QUERY = 12;
const MOST_RARE_PAGES = 200;
/** The trees of a sample stay in memory, so a callback with huge pages has fewer in it. */
const BYTES_OF_CALLBACK = 32_000_000;
const LEAST_PAGES = 3;
/** A call that makes another text on each page would be as many queries. */
const QUERIES_OF_LINE = 40;

/** The old pages of each callback that are worth reading, by the pairs. */
export function choosePages(run: RunPages, isPaired: (page: RunPage) => boolean): RunPage[] {
  return [...groupBy(run.pages, ({ callback }) => callback).values()].flatMap((pages) => {
    const paired = spread(pages.filter(isPaired), PAIRED_PAGES);
    return [
      ...paired,
      ...spread(
        pages.filter((page) => !isPaired(page)),
        Math.max(UNPAIRED_PAGES - paired.length, 0),
      ),
    ];
  });
}

/** Some pages from all over a run, and some for each field, flag and callback that any page's output has. */
function listPagesOfEachKind(run: RunPages): RunPage[] {
  const counts = new Map<string, number>();
  const isRare = (kind: string): boolean =>
    (counts.set(kind, (counts.get(kind) ?? 0) + 1).get(kind) ?? 0) <= PAGES_OF_RARE_QUERY;
  const listKinds = (page: RunPage): string[] => [
    ...page.children.map(({ callback }) => `${callback}()`),
    ...run
      .itemsOf(page)
      .flatMap((item) =>
        Array.from(flattenItem(item), ([name, [value]]) =>
          /^(?:true|false|0)$/.test(value) ? `${name} ${value}` : name,
        ),
      ),
  ];
  const rare = run.pages.filter(
    (page) => [...new Set(listKinds(page))].filter((kind) => isRare(`${page.callback} ${kind}`)).length > 0,
  );
  return [...rare, ...spread(run.pages, PAGES_ALWAYS_RUN / 2)];
}

export class PageSample {
  readonly recorder: QueryRecorder;
  readonly old: Map<RunPage, TrialPage> = new Map();
  readonly now: Map<RunPage, Page> = new Map();
  /** Today's spider's items on an old page, where they are not the stored ones. */
  readonly rerunItems: Map<RunPage, readonly string[]> = new Map();
  oldPagesRead: number = 0;
  private readonly bytes: Map<string, number[]> = new Map();

  constructor(
    private readonly context: SpiderContext,
    readonly before: RunPages,
    readonly after: RunPages,
    readonly paired: PagePairs,
    private readonly log: RepairLog | undefined,
  ) {
    this.recorder = this.createRecorder();
  }

  /** For old pages. `changes` has, by key, further texts to run in place of queries. */
  createRecorder(changes?: ReadonlyMap<string, string>): QueryRecorder {
    const get = (key: string): string | undefined => changes?.get(key) ?? this.log?.originals[digestOf(key)];
    return new QueryRecorder({ files: this.context.source.files, substitutes: { get } });
  }

  async read(): Promise<void> {
    const { before, after } = this;
    const { pairs } = this.paired;
    const chosen = new Set(choosePages(before, (page) => pairs.has(page)));
    const some = before.pages.length > PAGES_ALWAYS_RUN ? [...chosen, ...listPagesOfEachKind(before)] : undefined;
    await this.runOld(chosen, some);
    // The stored items stand for the other pages only if today's spider still gives them.
    if (some !== undefined && this.rerunItems.size > 0) await this.runOld(chosen, undefined);
    const taken = new Set(pairs.values());
    await this.readNew(choosePages(after, (page) => taken.has(page)).filter((page) => !taken.has(page)));
  }

  private async runOld(chosen: ReadonlySet<RunPage>, only: readonly RunPage[] | undefined): Promise<void> {
    const { before, recorder } = this;
    const { pairs } = this.paired;
    const kept = new Map<SpiderQuery, number>();
    let rarePages = 0;
    this.bytes.clear();
    await this.context.runTrial(before, { recorder, only }, (trial) => {
      const { stored, calls, items, error } = trial;
      this.oldPagesRead++;
      if (error === undefined && items.join('\n') !== before.itemsOf(stored).join('\n'))
        this.rerunItems.set(stored, items);
      const matched = new Set<SpiderQuery>();
      for (const { query, found } of calls) if (found.length > 0) matched.add(query);
      const isRare = [...matched].some(
        (query) => (kept.get(query) ?? 0) < (pairs.has(stored) ? PAGES_OF_RARE_QUERY : 1),
      );
      if (!chosen.has(stored) && !(isRare && rarePages++ < MOST_RARE_PAGES)) return;
      if (!this.hasRoomFor(trial) && [...matched].every((query) => kept.has(query))) return;
      this.old.set(stored, trial);
      for (const query of matched) kept.set(query, (kept.get(query) ?? 0) + 1);
    });
  }

  /** Adds old pages, with their new counterparts. */
  async add(pages: readonly RunPage[]): Promise<void> {
    await this.context.runTrial(this.before, { recorder: this.recorder, only: pages }, (trial) =>
      this.old.set(trial.stored, trial),
    );
    await this.readNew([]);
  }

  /** For each query on the page itself. */
  listEvidence(): QueryEvidence[] {
    const { pairs } = this.paired;
    const callbacks = new Map<RunPage, string>();
    for (const { stored, request } of this.old.values()) callbacks.set(pairs.get(stored) ?? stored, request.callback);
    const newPages = groupBy(this.now, ([stored]) => callbacks.get(stored) ?? stored.callback);
    return [...groupBy(this.old.values(), ({ request }) => request.callback)].flatMap(([callback, trials]) => {
      const examples = trials.flatMap(({ stored, page, calls }) => {
        const now = this.now.get(pairs.get(stored) ?? stored);
        const [before, after] = [{ page, scope: [ROOT] }, now && { page: now, scope: [ROOT] }];
        const firsts = new Map(
          calls
            .filter(({ parent }) => parent === undefined)
            .toReversed()
            .map((call) => [call.query, call]),
        );
        return [...firsts.values()].toReversed().flatMap((first) => {
          // Each call of a repeated query has its own queries below it.
          const all =
            first.query.children.size === 0
              ? [first]
              : calls.filter(({ query }) => query === first.query).slice(0, QUERIES_OF_LINE);
          return all.map((call) => ({ call, calls, before, after }));
        });
      });
      const everywhere = (newPages.get(callback) ?? []).map(([, page]) => ({ page, scope: [ROOT] }));
      const byQuery = Array.from(
        groupBy(examples, ({ call }) => call.query),
        ([query, own]): QueryEvidence => {
          // A query that the spider makes on some pages only is judged on those.
          const isOnSome = own.length < 0.9 * trials.length;
          return { query, examples: own, places: isOnSome ? own.flatMap(({ after }) => after ?? []) : everywhere };
        },
      );
      return [...groupBy(byQuery, ({ query: { position } }) => `${position?.file}:${position?.line}`).values()].flatMap(
        (alike) => alike.slice(0, QUERIES_OF_LINE),
      );
    });
  }

  private hasRoomFor({ request, page }: TrialPage): boolean {
    const sizes = this.bytes.get(request.callback) ?? [];
    if (sizes.length >= LEAST_PAGES && sizes.reduce((sum, size) => sum + size) > BYTES_OF_CALLBACK) return false;
    this.bytes.set(request.callback, [...sizes, page.body.length]);
    return true;
  }

  private async readNew(unpaired: readonly RunPage[]): Promise<void> {
    const counterparts = [...this.old.keys()].flatMap((page) => this.paired.pairs.get(page) ?? []);
    for (const stored of [...counterparts, ...unpaired]) {
      const page = this.now.get(stored) ?? (await this.after.read(stored));
      if (page !== undefined) this.now.set(stored, page);
    }
  }
}
