/** `weir repair`: finds a spider's broken queries, mends them, and proves each fix on the stored pages. */
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { WeirError } from '../../util/errors.js';
import type { SpiderContext } from './context.js';
import { pairPages } from './history/pairing.js';
import { type RepairLog, writeRepairLog } from './history/repair-log.js';
import { chooseRuns, readCrawlId, type RunChoice } from './history/runs.js';
import { PageSample } from './history/sample.js';
import { FieldAttribution } from './proof/attribution.js';
import type { TrialComparison } from './proof/comparison.js';
import { MissingPages } from './proof/missing.js';
import { protectOtherSpiders } from './proof/other-spiders.js';
import { isLinkField } from './proof/outputs.js';
import { EditPlan, type RepairCase } from './proof/plan.js';
import { RepairProver } from './proof/prover.js';
import { areFieldsSound } from './proof/verdict.js';
import { findFullestRun, type RunPage } from './recording/run-pages.js';
import { describeCase, describeFields, type RepairReport } from './report.js';
import type { Finding } from './search/evidence.js';
import { examineQuery } from './search/examine.js';
import { checkTemplates } from './search/templates.js';
import { writeDiff } from './source/diff.js';
import type { SourceEdit } from './source/spider-files.js';
import { traceLiterals } from './source/trace.js';
import { replaceContent } from './source/write.js';

/** So many pages that lost a field may be a template which the sample missed. */
const LEAST_GAPS = 3;
const MOST_PASSED_OVER = 4;

export interface RepairRequest extends RunChoice {
  /** Edit the spider's files. Without this, nothing is written anywhere. */
  readonly write?: boolean;
}

interface Attempt {
  readonly plan: EditPlan;
  readonly prover: RepairProver;
  readonly unedited: TrialComparison;
}

/** Searches the sample, and proves the fixes on it. */
async function attempt(context: SpiderContext, sample: PageSample): Promise<Attempt> {
  const examined: Finding[] = [];
  for (const evidence of sample.listEvidence()) {
    examined.push(...examineQuery(evidence));
    await setImmediate();
  }
  const findings = checkTemplates(examined);
  const attribution = new FieldAttribution(context, sample);
  const all: RepairCase[] = [];
  for (const finding of findings.filter(({ problem }) => problem !== undefined)) {
    const { evidence, fix } = finding;
    all.push({ query: evidence.query, finding, fix, fields: await attribution.findFields(evidence) });
  }
  const prover = new RepairProver(context, sample);
  const unedited = await prover.run([], [], false);
  // A query that was mended by hand finds something else on the old pages, and is right on the new ones.
  const isByHand = (each: RepairCase): boolean =>
    each.finding.problem !== 'partly' && sample.rerunItems.size > 0 && areFieldsSound(each, unedited, true);
  const cases = all.filter((each) => !isByHand(each));
  const uses = await traceLiterals(
    context,
    sample,
    cases.map(({ query }) => query),
  );
  const plan = new EditPlan(cases, new Map(findings.map((finding) => [finding.evidence.query, finding])), uses);
  await protectOtherSpiders(context, plan);
  if (plan.active.length > 0) await prover.prove(plan, unedited, false);
  return { plan, prover, unedited };
}

/** The pages that the whole proof shows to be of a kind which the sample lacks. */
function listGaps(plan: EditPlan, trial: TrialComparison, sample: PageSample): RunPage[] {
  const left = plan.cases.filter((each) => !plan.active.includes(each));
  return [...trial.callbacks].flatMap(([callback, { fields }]) =>
    [...fields].flatMap(([name, { gaps, passedOver }]) => {
      const isExplained = left.some((each) => each.query.callback === callback && each.fields.includes(name));
      const unseen = passedOver.some((page) => sample.old.has(page)) ? [] : passedOver.slice(0, MOST_PASSED_OVER);
      return isExplained ? [] : [...(gaps.length >= LEAST_GAPS ? gaps : []), ...unseen];
    }),
  );
}

function listLinkCallbacks(plan: EditPlan, earlier: readonly string[]): string[] {
  const mended = plan.active.filter(
    ({ query, fields }) => fields.length === 0 || fields.some(isLinkField) || query.children.size > 0,
  );
  return [...new Set([...earlier, ...mended.map(({ query }) => query.callback)])];
}

function write(context: SpiderContext, edits: readonly SourceEdit[], log: RepairLog): string[] {
  const { source, store, loaded, root } = context;
  const edited = new Map([...source.edit(edits)].filter(([file]) => edits.some((edit) => edit.file === file)));
  for (const [file, content] of source.contents)
    if (!readFileSync(file).equals(content))
      throw new WeirError(`${relative(root, file)} changed during the repair, so nothing was written. Run it again.`);
  replaceContent(edited);
  writeRepairLog(store, loaded.spider.name, log);
  return Array.from(edited.keys(), (file) => relative(root, file));
}

export async function repair(context: SpiderContext, options: RepairRequest = {}): Promise<RepairReport> {
  const { crawl, baseline, log } = chooseRuns(context, options);
  if (baseline === undefined)
    throw new WeirError(
      `There is no baseline to repair "${crawl.spider}" from: no good run${Object.keys(crawl.args).length + crawl.secretArgs.length > 0 ? ' with the same -a values' : ''} came before crawl ${crawl.id}. ` +
        'Name an earlier run with --against, or find a selector with weir suggest.',
    );
  const [before, after] = [context.openRun(baseline), context.openRun(findFullestRun(context.store, crawl))];
  const sample = new PageSample(context, before, after, await pairPages(before, after), log);
  await sample.read();
  if (sample.oldPagesRead === 0 || sample.now.size === 0)
    throw new WeirError(
      `Run ${sample.oldPagesRead === 0 ? baseline.id : crawl.id} has no stored pages that a callback got, so there is nothing to compare. ` +
        'A repair needs the pages of both runs, and mends no failed download.',
    );

  const earlier = log?.crawl === crawl.id ? log.linkCallbacks : [];
  let missing = new MissingPages(context, after, new Set());
  const proveOnAll = ({ plan, prover, unedited }: Attempt): Promise<TrialComparison> =>
    prover.prove(plan, unedited, true, () => {
      missing = new MissingPages(context, after, new Set(listLinkCallbacks(plan, earlier)));
      return (page) => missing.add(page);
    });
  let best = await attempt(context, sample);
  let trial = await proveOnAll(best);
  const gaps = listGaps(best.plan, trial, sample);
  if (gaps.length > 0) {
    await sample.add(gaps);
    const second = await attempt(context, sample);
    const isOther = JSON.stringify(second.plan.listEdits()) !== JSON.stringify(best.plan.listEdits());
    if (isOther && second.plan.active.length >= best.plan.active.length) trial = await proveOnAll((best = second));
  }

  const { plan, prover } = best;
  const edits = plan.listEdits();
  // A fallback for a query that is now mended is no longer needed.
  const cases = plan.cases.filter((each) => plan.active.includes(each) || !areFieldsSound(each, trial, false));
  const queries = cases.map((each) => describeCase(each, plan, sample, context));
  const fields = describeFields(prover.old, trial);
  const errors = [...trial.callbacks]
    .filter(
      ([callback, { errors: count, pages }]) =>
        count / pages > 0.1 + prover.old.of(callback).errors / Math.max(prover.old.of(callback).pages, 1),
    )
    .map(([callback, { errors: pages, error = '' }]) => ({ callback, pages, message: error }));
  const unchecked = [...prover.old.callbacks]
    .filter(([callback, { pages }]) => pages > 0 && trial.of(callback).pages === 0)
    .map(([callback]) => callback);
  const lacksPages = missing.urls.length > 0;
  const isComplete =
    queries.every(({ status }) => status === 'proven') &&
    !fields.some(
      ({ callback, name, isEmptied, hasGaps }) =>
        isEmptied || (hasGaps && queries.some((each) => each.callback === callback && each.fields.includes(name))),
    ) &&
    errors.length === 0 &&
    !lacksPages &&
    (unchecked.length === 0 || crawl.verdict === 'good');
  const originals = { ...log?.originals, ...plan.listOriginals(sample.recorder.queries) };
  const newLog = {
    baselineCrawl: readCrawlId(baseline),
    crawl: crawl.id,
    lacksPages,
    linkCallbacks: listLinkCallbacks(plan, earlier),
    originals,
  };
  return {
    spider: crawl.spider,
    crawl: crawl.id,
    run: after.run.id,
    baseline: baseline.id,
    args: crawl.args,
    isCrawlFinished: crawl.finishedAt !== null,
    pages: { before: before.pages.length, after: after.pages.length, paired: sample.paired.pairs.size },
    queries,
    diff: writeDiff(context.source, edits, context.root),
    fields,
    errors,
    missing: { pages: missing.urls.length, samples: missing.urls.slice(0, 3) },
    unchecked,
    isComplete,
    written: options.write === true && edits.length > 0 ? write(context, edits, newLog) : [],
  };
}
