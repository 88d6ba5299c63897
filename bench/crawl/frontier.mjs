// Heap and scheduling speed as the frontier and the count of pages grow. The spider answers its own requests.
import { printTable } from '../support/measure.mjs';
import { runCrawler, weirCommand } from './processes.mjs';

async function measure(queued, pages) {
  const command = weirCommand('frontier.ts', { queued, pages }, { maxItems: 1 }, ['--expose-gc']);
  const { items } = await runCrawler(command);
  return [
    queued.toLocaleString('en'),
    pages.toLocaleString('en'),
    items[0].heapMb.toFixed(1),
    Math.round(items[0].rate),
  ];
}

export async function benchFrontier() {
  console.log('\nURLs over 10,000 hosts, with no network');
  printTable([
    ['queued', 'pages crawled', 'heap, MB', 'pages/s'],
    await measure(30_000, 20_000),
    await measure(1_000_000, 20_000),
    await measure(1_000_000, 200_000),
  ]);
}
