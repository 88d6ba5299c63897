// Loaded before the command. Garbage that is not yet collected counts too.
import { getHeapStatistics } from 'node:v8';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  let peak = 0;
  setInterval(() => (peak = Math.max(peak, getHeapStatistics().used_heap_size)), 50).unref();
  process.on('exit', () => console.error(`peak heap ${Math.round(peak / 2 ** 20)}`));
}
