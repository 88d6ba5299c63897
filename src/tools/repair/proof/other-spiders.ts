/** Keeps a repair from breaking another spider that uses the same literal, through a base class or a helper file. */
import { Project } from '../../../crawler/executor/project.js';
import { messageOf } from '../../../util/errors.js';
import { SpiderContext } from '../context.js';
import { choosePages } from '../history/sample.js';
import { findFullestRun, type RunPages } from '../recording/run-pages.js';
import { type SourceEdit, SpiderFiles } from '../source/spider-files.js';
import { flattenItem, flattenRequests } from './outputs.js';
import type { EditPlan } from './plan.js';

/** Every value that a spider gives on some of a run's pages, with its page and its field. */
async function listValues(other: SpiderContext, run: RunPages, edits: readonly SourceEdit[]): Promise<Set<string>> {
  const values = new Set<string>();
  await other.runTrial(run, { edits, only: choosePages(run, () => false) }, ({ stored, items, requests }) => {
    for (const record of [...items.map(flattenItem), flattenRequests(requests, stored.url)])
      for (const [name, own] of record) for (const value of own) values.add(`${stored.position} ${name} ${value}`);
  });
  return values;
}

async function protect(other: SpiderContext, run: RunPages, plan: EditPlan): Promise<void> {
  const { name } = other.loaded.spider;
  const keepOwn = (edits: readonly SourceEdit[]): SourceEdit[] =>
    edits.filter(({ file }) => other.source.contents.has(file));
  const cases = plan.active
    .map((each) => ({ each, edits: keepOwn(plan.listEditsOf(each)) }))
    .filter(({ edits }) => edits.length > 0);
  try {
    // A value such as the time differs from one run to the next anyway.
    const [first, second] = [await listValues(other, run, []), await listValues(other, run, [])];
    const steady = [...first].filter((value) => second.has(value));
    const losesValues = async (edits: readonly SourceEdit[]): Promise<boolean> => {
      const values = await listValues(other, run, edits);
      return steady.some((value) => !values.has(value));
    };
    if (!(await losesValues(keepOwn(plan.listEdits())))) return;
    const reason = `The spider "${name}" uses its literal too, and would lose values on the pages of its latest crawl. Give each its own, or crawl "${name}" again if its site has changed too.`;
    for (const { each, edits } of cases) if (await losesValues(edits)) each.obstacle = { status: 'shared', reason };
  } catch (error) {
    const reason = `The spider "${name}" imports its file too, and could not be run to check the edit: ${messageOf(error)}`;
    for (const { each } of cases) each.obstacle = { status: 'shared', reason };
  }
  plan.update();
}

/** Takes out of the plan each fix that would change what another spider gives on its stored pages. */
export async function protectOtherSpiders(context: SpiderContext, plan: EditPlan): Promise<void> {
  const { root, store, loaded } = context;
  if (plan.active.length === 0) return;
  for (const each of (await Project.around(root).survey()).spiders) {
    const { name } = each.spider;
    const crawl = name === loaded.spider.name ? undefined : store.crawlsOf(name).at(0);
    if (crawl === undefined) continue;
    const { contents } = await SpiderFiles.read(each);
    if (!plan.listEdits().some(({ file }) => contents.has(file))) continue;
    await SpiderContext.use(name, { store }, (other) =>
      protect(other, other.openRun(findFullestRun(store, crawl)), plan),
    );
  }
}
