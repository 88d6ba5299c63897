/** Runs the edited spider on the new pages, and takes out of the plan whatever that doesn't prove. */
import { SelectionList } from '../../../document/page/selection.js';
import { groupBy } from '../../../util/group-by.js';
import type { SpiderContext } from '../context.js';
import type { PageSample } from '../history/sample.js';
import type { SpiderQuery } from '../recording/query.js';
import { QueryRecorder } from '../recording/recorder.js';
import type { TrialPage } from '../recording/trial.js';
import type { SourceEdit } from '../source/spider-files.js';
import { TrialComparison } from './comparison.js';
import type { EditPlan, RepairCase } from './plan.js';
import { findFault, listRegressions } from './verdict.js';

export class RepairProver {
  /** The old pages of the sample, for how often each field was filled. */
  readonly old: TrialComparison;

  constructor(
    private readonly context: SpiderContext,
    private readonly sample: PageSample,
  ) {
    this.old = new TrialComparison(sample);
    for (const trial of sample.old.values()) this.old.add(trial);
  }

  /** A query that stays broken may make its callback throw. The callback then runs again, with an old result for it. */
  async run(
    edits: readonly SourceEdit[],
    broken: readonly RepairCase[],
    isWhole: boolean,
    onPage?: (page: TrialPage) => void,
  ): Promise<TrialComparison> {
    const { context, sample } = this;
    const comparison = new TrialComparison(sample);
    const standIn = ({ callback, method, text }: SpiderQuery): SelectionList | undefined => {
      const own = broken.find(
        ({ query }) => query.callback === callback && query.method === method && query.text === text,
      );
      const example = own?.finding.evidence.examples.find(({ call }) => call.found.length > 0);
      return example && new SelectionList(example.before.page.tree, example.call.found);
    };
    const retry = { recorder: new QueryRecorder({ files: context.source.files }), standIn };
    await context.runTrial(sample.after, { edits, retry, only: isWhole ? undefined : sample.now.keys() }, (page) => {
      comparison.add(page);
      onPage?.(page);
    });
    return comparison;
  }

  /** Gives the last trial, in which every fix that is left holds. */
  async prove(
    plan: EditPlan,
    unedited: TrialComparison,
    isWhole: boolean,
    watch?: () => (page: TrialPage) => void,
  ): Promise<TrialComparison> {
    for (;;) {
      const broken = plan.cases.filter((each) => !plan.active.includes(each));
      const trial = await this.run(plan.listEdits(), broken, isWhole, watch?.());
      let faults = this.findFaults(plan, broken, trial);
      if (faults.length === 0 && !isWhole) faults = await this.findRegressions(plan, broken, unedited, trial);
      if (faults.length === 0) return trial;
      for (const [each, fault] of faults) {
        const [next, ...notations] = each.fix?.notations ?? [];
        if (each.fix !== undefined && next !== undefined) each.fix = { ...each.fix, texts: [next], notations };
        else each.obstacle = { status: 'unproven', reason: `With the suggested selector, ${fault}.` };
      }
      plan.update();
    }
  }

  private findFaults(plan: EditPlan, broken: readonly RepairCase[], trial: TrialComparison): [RepairCase, string][] {
    const faults = plan.active.flatMap((each): [RepairCase, string][] => {
      const fields = each.fields.filter(
        (name) => !broken.some((other) => other.query.callback === each.query.callback && other.fields.includes(name)),
      );
      const fault = findFault(each, fields, this.old, trial);
      return fault === undefined ? [] : [[each, fault]];
    });
    // One fix can spoil a callback's whole output, so the likeliest goes first, and the others are tried again.
    return [...groupBy(faults, ([{ query }]) => query.callback)].flatMap(([callback, own]) => {
      const { lastQueries } = trial.of(callback);
      const thrower = own.filter(([{ query }]) => plan.listNewTexts(query).some((text) => lastQueries.includes(text)));
      const inner = own.filter(([{ query }]) => query.children.size === 0);
      return (
        [thrower, inner.filter(([{ fix }]) => fix?.weakerBasis !== undefined), inner, own].find(
          ({ length }) => length > 0,
        ) ?? []
      );
    });
  }

  /** A literal may serve for more than queries, and an edit then breaks something else. */
  private async findRegressions(
    plan: EditPlan,
    broken: readonly RepairCase[],
    unedited: TrialComparison,
    trial: TrialComparison,
  ): Promise<[RepairCase, string][]> {
    const spoilt = listRegressions(unedited, trial);
    if (spoilt.length === 0) return [];
    const fault = `"${spoilt[0]}" no longer agrees with the baseline`;
    for (const each of plan.active) {
      const without = await this.run(plan.listEdits(each), [...broken, each], false);
      if (!listRegressions(unedited, without).includes(spoilt[0])) return [[each, fault]];
    }
    return plan.active.map((each) => [each, fault]);
  }
}
