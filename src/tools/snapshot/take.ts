/** Takes a spider's snapshots from its latest crawl. */
import { isAbsolute, relative, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readDeclarations } from '../../crawler/engine/job.js';
import { withoutFields } from '../../crawler/model/item-fields.js';
import { ENCODING_RULES } from '../../document/encoding/settings.js';
import { count } from '../../util/printable.js';
import type { SpiderContext } from '../repair/context.js';
import { findLatestCrawl } from '../repair/history/runs.js';
import { findFullestRun } from '../repair/recording/run-pages.js';
import { type FolderChanges, SnapshotFolder } from './folder.js';
import type { PageSnapshot } from './format.js';
import { recordSnapshots } from './record.js';
import { PageSelector } from './select.js';

const MOST_NOTES = 10;

export interface SnapshotReport extends FolderChanges {
  readonly crawl: number;
  /** As the user would type it. */
  readonly folder: string;
  readonly names: readonly string[];
  /** How many they were chosen from. */
  readonly pages: number;
  readonly covered: Readonly<Record<'callback' | 'query' | 'field', number>>;
  readonly notes: readonly string[];
}

/** A time in a page's callback data is new on every run, and is no reason to rewrite its file. */
function compareSnapshots(
  diffIgnore: readonly string[],
  varying: readonly string[],
): (saved: PageSnapshot, taken: PageSnapshot) => boolean {
  const inData = varying.flatMap((name) => /^requests\.data\.(.*)/.exec(name)?.[1] ?? []);
  const ignored = [...diffIgnore, ...inData].map((name) => `request.data.${name}`);
  return (saved, taken) => isDeepStrictEqual(withoutFields(saved, ignored), withoutFields(taken, ignored));
}

export async function takeSnapshots(context: SpiderContext): Promise<SnapshotReport> {
  const { store, root, loaded } = context;
  const { name, diffIgnore = [] } = loaded.spider;
  const crawl = findLatestCrawl(context);
  const pages = context.openRun(findFullestRun(store, crawl));
  const { run, settings } = pages;
  readDeclarations(loaded, settings);
  const selector = new PageSelector(context, crawl, pages);
  const { plan, missing } = await selector.select();
  const { snapshots, dated } = await recordSnapshots(plan, diffIgnore, selector.secrets);

  const path = relative(root, loaded.file).replaceAll(sep, '/');
  const overridden = Object.keys({ ...run.overrides, ...context.options.overrides });
  const index = {
    spider: name,
    file: path.startsWith('spiders/') || isAbsolute(path) ? undefined : path,
    args: plan.args,
    settings: Object.fromEntries(
      Object.entries(settings).filter(([setting]) => setting in ENCODING_RULES && overridden.includes(setting)),
    ),
    runsStart: plan.runsStart,
  };
  const folder = SnapshotFolder.ofSpider(root, name);
  const varying = [...new Set(snapshots.flatMap((snapshot) => snapshot.varying ?? []))];
  const changes = await folder.write(index, snapshots, compareSnapshots(diffIgnore, varying));

  const { coverage } = selector;
  const notes = [...selector.notes];
  if (crawl.finishedAt === null) notes.push(`Crawl ${crawl.id} is unfinished, so some kinds of page may be missing.`);
  if (varying.length > 0)
    notes.push(`These fields hold a time or a random value, and are not compared: ${varying.join(', ')}.`);
  for (const callback of dated)
    notes.push(`What ${callback}() yields depends on today's date, so a later check may fail. Use page.fetchedAt.`);
  if (missing.length > 0)
    notes.push(
      [
        `The snapshots lack ${count(missing.length, 'part')} of the spider, for want of a secret or of state from many pages:`,
        ...missing
          .slice(0, MOST_NOTES)
          .map((feature) => selector.secrets.conceal(coverage.features.get(feature) ?? '')),
      ].join('\n  '),
    );
  const [callback, query, field] = (['callback', 'query', 'field'] as const).map((kind) =>
    coverage.count(kind, missing),
  );
  const covered = { callback, query, field };
  return { ...changes, crawl: crawl.id, folder: folder.show(), pages: selector.pages.length, covered, notes };
}
