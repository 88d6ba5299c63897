import { existsSync, readFileSync } from 'node:fs';
import type { RunEnd } from 'weir-crawler';
import Shop from '../../crawl/spiders/shop.ts';

const THREAD_TIMES = '/proc/thread-self/schedstat';

/** Microseconds of CPU on all threads and on this one, and of time. Only Linux tells one thread's. */
function readClocks(): number[] {
  const { user, system } = process.cpuUsage();
  const own = existsSync(THREAD_TIMES) ? parseInt(readFileSync(THREAD_TIMES, 'latin1'), 10) / 1000 : user + system;
  return [user + system, own, performance.now() * 1000];
}

let before: number[];

/** Prints what the crawling process took, without its start-up. */
export default class MeasuredShop extends Shop {
  parallel = true;

  open() {
    before = readClocks();
  }

  close({ isWorker }: RunEnd) {
    if (!isWorker) console.error(`took ${JSON.stringify(readClocks().map((now, index) => now - before[index]))}`);
  }
}
