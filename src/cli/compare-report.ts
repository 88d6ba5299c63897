import type { ComparisonReport, Difference, EngineReport } from '../tools/compare/comparison.js';
import { count, formatCount } from '../util/printable.js';
import { print, printSome, printTable } from './terminal.js';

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
    formatCount(results),
    name === 'weir' ? '' : outcome.join(', ') || 'the same',
  ];
}

export function printComparison({ query, pages, bytes, engines }: ComparisonReport, showsAll: boolean): void {
  print(`${query} on ${count(pages, 'page')}, ${count(bytes, 'byte')}: parse and select\n`);
  const rows = [['engine', 'time', 'MB/s', 'vs weir', 'results', ''], ...engines.map(rowOf)];
  printTable(rows, (column) => column > 0 && column < rows[0].length - 1);
  const printPages = (title: string, entries: readonly string[]): void => {
    if (entries.length > 0) print(`\n${title} on ${count(entries.length, 'page')}:`);
    printSome(entries, '  ', showsAll);
  };
  for (const { name, differences, failures } of engines) {
    const describe = ({ page, count: results, weirCount, at, weir, other }: Difference): string =>
      `${page}: ${count(results, 'result')} to weir's ${weirCount}. Number ${at} is\n` +
      `    ${'weir'.padEnd(name.length)}  ${weir ?? '(none)'}\n    ${name}  ${other ?? '(none)'}`;
    printPages(`${name} differs from weir`, differences.map(describe));
    printPages(
      `${name} fails`,
      failures.map(({ page, message }) => `${page}: ${message}`),
    );
  }
}
