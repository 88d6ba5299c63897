import type { ComparisonReport, EngineReport } from '../tools/compare/comparison.js';
import { count } from '../util/printable.js';
import { print, printTable } from './terminal.js';

const SHOWN_PAGES = 5;

function rowOf({ name, version, results, ms, weirMs, bytes, differences, failures }: EngineReport): string[] {
  const timing =
    ms === 0
      ? ['-', '-', '-']
      : [`${ms.toFixed(ms < 1 ? 3 : 1)} ms`, (bytes / ms / 1000).toFixed(1), `${(ms / weirMs).toFixed(1)}x`];
  const outcome = [
    ...(differences.length > 0 ? [`differs on ${count(differences.length, 'page')}`] : []),
    ...(failures.length > 0 ? [`fails on ${count(failures.length, 'page')}`] : []),
  ];
  return [
    `${name} ${version}`,
    ...timing,
    results.toLocaleString('en'),
    name === 'weir' ? '' : outcome.join(', ') || 'the same',
  ];
}

function printSome<Entry>(
  title: string,
  entries: readonly Entry[],
  showsAll: boolean,
  printOne: (entry: Entry) => void,
): void {
  if (entries.length === 0) return;
  print(`\n${title} on ${count(entries.length, 'page')}:`);
  (showsAll ? entries : entries.slice(0, SHOWN_PAGES)).forEach(printOne);
  if (!showsAll && entries.length > SHOWN_PAGES) print(`  and ${entries.length - SHOWN_PAGES} more (--all lists them)`);
}

export function printComparison({ query, pages, bytes, engines }: ComparisonReport, showsAll: boolean): void {
  print(`${query} on ${count(pages, 'page')}, ${count(bytes, 'byte')}: parse and select\n`);
  const rows = [['engine', 'time', 'MB/s', 'vs weir', 'results', ''], ...engines.map(rowOf)];
  printTable(rows, (column) => column > 0 && column < rows[0].length - 1);
  for (const { name, differences, failures } of engines) {
    printSome(`${name} differs from weir`, differences, showsAll, (difference) => {
      print(
        `  ${difference.page}: ${count(difference.count, 'result')} to weir's ${difference.weirCount}. Number ${difference.at} is`,
      );
      print(`    ${'weir'.padEnd(name.length)}  ${difference.weir ?? '(none)'}`);
      print(`    ${name}  ${difference.other ?? '(none)'}`);
    });
    printSome(`${name} fails`, failures, showsAll, ({ page, message }) => print(`  ${page}: ${message}`));
  }
}
