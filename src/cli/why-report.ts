import type { QueryHistory } from '../tools/repair/query-history.js';
import { quoted } from '../tools/why/spelling.js';
import { PAGES_EXAMINED, type StepReport, type WhyReport } from '../tools/why/survey.js';
import { count, formatCount, percentOf } from '../util/printable.js';
import { print, printSome } from './terminal.js';

const SHOWN_HINTS = 6;

function matches(amount: number): string {
  return `${formatCount(amount)} ${amount === 1 ? 'match' : 'matches'}`;
}

function printStop(
  { step, stopsOn, callbacks, hints }: StepReport,
  isSingle: boolean,
  showsAll: boolean,
  hasHistory: boolean,
): void {
  const byCallback = Object.entries(callbacks).map(([name, pages]) => `${name}: ${formatCount(pages)}`);
  const where = ` on ${count(stopsOn.length, 'page')}${byCallback.length > 0 ? ` (${byCallback.join(', ')})` : ''}`;
  print(`\nMatching stops at ${step}${isSingle ? '' : where}`);
  if (!isSingle) printSome(stopsOn, '    ', showsAll);
  const among = stopsOn.length > PAGES_EXAMINED ? ` of the first ${PAGES_EXAMINED}` : '';
  for (const { message, fix, pages } of showsAll ? hints : hints.slice(0, SHOWN_HINTS)) {
    print(`  ${message}${isSingle ? '' : ` (${count(pages, 'page')}${among})`}`);
    if (fix !== undefined) print(`    Try: ${fix}`);
  }
  if (hints.length === 0 && !hasHistory)
    print(`  Nothing like it is on ${stopsOn.length === 1 ? 'the page' : 'these pages'}.`);
}

function printHistory(history: QueryHistory): void {
  const { baseline, callback, pages, pagesMatched, sample, fix, agreement, weakerEvidence, reason, suggestion } =
    history;
  const example = sample === null ? '' : `, such as ${quoted(sample)}`;
  print(
    `\nIn run ${baseline}, it found other results on ${pagesMatched} of ${count(pages, 'examined page')} of ${callback}()${example}`,
  );
  if (fix === null) print(`  ${reason}${suggestion === null ? '' : `\n    See: ${suggestion}`}`);
  else {
    const basis = `This finds ${percentOf(agreement ?? 0, 1)} of them on today's pages.`;
    print(
      `  ${weakerEvidence === null ? basis : `They are gone, and this goes by ${weakerEvidence}.`}\n    Try: ${fix}`,
    );
    print('  weir repair mends and proves all the queries of a spider in this way.');
  }
}

/** `isSingle` is for a page that the user named, which needs no counts of pages. */
export function printWhy(
  report: WhyReport,
  history: readonly QueryHistory[],
  isSingle: boolean,
  showsAll: boolean,
): void {
  const { query, pages, pagesMatched, sample, blankOn } = report;
  const where = isSingle ? '' : ` on ${formatCount(pagesMatched)} of ${count(pages, 'page')}`;
  print(`${query}: ${matches(report.matches)}${where}`);
  if (sample !== null) print(`The first is ${quoted(sample)}`);
  for (const steps of report.paths) {
    const width = Math.max(...steps.map((step) => step.query.length));
    print('');
    for (const step of steps)
      print(
        `  ${step.query.padEnd(width)}  ${matches(step.matches)}${isSingle ? '' : ` on ${count(step.pages, 'page')}`}`,
      );
    // The pages that got furthest are the ones that the query was written for.
    for (const step of steps.toReversed())
      if (step.stopsOn.length > 0) printStop(step, isSingle, showsAll, history.length > 0);
  }
  for (const each of history) printHistory(each);
  if (blankOn.length === 0) return;
  print(
    `\nThe first match is blank${isSingle ? '' : ` on ${count(blankOn.length, 'page')}`}, and that is what get() gives.`,
  );
  if (!isSingle) printSome(blankOn, '    ', showsAll);
  print('  For all the text of an element, select the element and call text().');
}
