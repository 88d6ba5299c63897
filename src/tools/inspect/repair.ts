/** What `weir repair` would propose for a run's crawl. Nothing is written. */
import type { RunRecord } from '../../crawler/storage/tables.js';
import { maskSecrets } from '../../util/masking.js';
import { count } from '../../util/printable.js';
import type { SpiderContext } from '../repair/context.js';
import { chooseRuns } from '../repair/history/runs.js';
import { repair } from '../repair/repair.js';
import type { BrokenQuery, RepairReport } from '../repair/report.js';
import { maskText, toCell } from './cells.js';
import type { ShownValue, RepairProposal, RepairView } from './views.js';

const MOST_FIELDS = 200;
const LONGEST_SAMPLE = 120;

function describeProposal(broken: BrokenQuery): RepairProposal {
  const { callback, fields, position, method, status, reason, suggestion, weakerEvidence, example } = broken;
  const notes = [
    reason,
    suggestion && `${status === 'moved' ? 'The values are at' : 'Try'} ${suggestion}`,
    weakerEvidence && `The evidence is weaker: it rests on ${weakerEvidence}.`,
  ];
  return {
    callback,
    fields: fields.map(maskSecrets),
    place: position === null ? `${callback}()` : `${position.file}:${position.line}`,
    language: method === 'xpath' ? 'xpath' : 'css',
    query: maskText(broken.query),
    replacement: broken.replacement && maskText(broken.replacement),
    status,
    notes: notes.flatMap((note) => (note ? maskText(note) : [])),
    example: example && { before: example.before, after: example.after },
  };
}

function listNotes({ errors, unchecked, missing, fields, diff }: RepairReport): string[] {
  const emptied = fields.filter(({ isEmptied }) => isEmptied).map(({ name }) => name);
  return [
    ...errors.map(({ callback, pages, message }) => `${callback}() throws on ${count(pages, 'page')}: ${message}`),
    emptied.length > 0 && `Still empty: ${emptied.join(', ')}.`,
    unchecked.length > 0 && `Not checked, since the crawl has no page for them: ${unchecked.join('(), ')}().`,
    missing.pages > 0 &&
      `The mended links lead to ${count(missing.pages, 'page')} that the crawl lacks. Write the repairs, crawl, and repair again.`,
    maskText(diff) !== diff && 'A secret is masked in the diff, so make the edits with the command below.',
  ].flatMap((note) => (note === false ? [] : maskText(note)));
}

function toSample(values: readonly unknown[]): ShownValue {
  if (values.length === 0) return { kind: 'empty', text: 'empty' };
  return toCell(values.length > 1 ? values : values[0], LONGEST_SAMPLE);
}

/** Gives `null` if no good run came before the crawl. */
export async function proposeRepairs(context: SpiderContext, { id }: RunRecord): Promise<RepairView | null> {
  if (chooseRuns(context, { run: id }).baseline === undefined) return null;
  const report = await repair(context, { run: id });
  const { crawl, run, baseline, isComplete } = report;
  const compared = report.fields.filter((field) => field.compared > 0).slice(0, MOST_FIELDS);
  const isAmbiguous = (name: string): boolean => compared.filter((field) => field.name === name).length > 1;
  return {
    crawl,
    run,
    baseline,
    isComplete,
    notes: listNotes(report),
    proposals: report.queries.map(describeProposal),
    diff: maskText(report.diff),
    fields: compared.map(({ callback, name, agree, unit, samples, ...field }) => ({
      name: maskSecrets(name) + (isAmbiguous(name) ? ` in ${callback}()` : ''),
      agree,
      compared: field.compared,
      unit,
      samples: samples.map(({ url, before, after }) => ({
        url: maskText(url),
        before: toSample(before),
        after: toSample(after),
      })),
    })),
  };
}
