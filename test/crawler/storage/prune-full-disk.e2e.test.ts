import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { importBytes, responseRecord, responsesIn } from '../../support/archives.js';
import { range } from '../../support/crawling.js';
import { scratchFolder, WEIR } from '../../support/harness.js';
import { describeWithMounts, UNSHARE_MOUNTS } from '../../support/needs.js';
import { sizeOf } from './upkeep.fixtures.js';

/** Prunes a copy of the store on a disk that has `$1` bytes left, and copies it back. `$2` is the prune's PATH. */
const SCRIPT = `left=$1 path=$2; shift 2
mkdir disk && mount -t tmpfs -o size=40m tmpfs disk && cp -r --sparse=never before disk/store
cat /dev/zero > disk/filler 2>/dev/null; truncate -s -$left disk/filler
PATH=$path "$@" -s dataDir=disk/store >&2; echo $?
df -B1 --output=avail disk | tail -1
cp -r disk/store after`;

const noise = (seed, length) => createHash('shake256', { outputLength: length }).update(`${seed}`).digest();
const digests = async (dataDir, run) =>
  (await responsesIn(dataDir, run)).map(({ body }) => createHash('sha1').update(body).digest('hex'));

/**
 * Two runs of small and large pages. They share the first run's last pages, of which the very last may be huge.
 * With `markup`, all begin alike, and so need a dictionary.
 */
async function pruneFirstRun(
  [first, second, shared = 10, lastBytes = 300, markup = 0],
  bytesLeft,
  path = process.env.PATH,
) {
  const cwd = scratchFolder();
  const own = (n) => noise(n, n === first - 1 ? lastBytes : n % 2 ? 300 : 20_000);
  const page = (n) => responseRecord(`http://a.test/${n}`, Buffer.concat([noise('markup', markup), own(n)]));
  const dataDir = join(cwd, 'before');
  await importBytes(Buffer.concat(range(first, page)), { dataDir });
  await importBytes(Buffer.concat(range(second, (n) => page(first - shared + n))), { dataDir });
  const command = [`${bytesLeft}`, path, process.execPath, WEIR, 'cache', 'prune', '--run', '1'];
  const run = promisify(execFile)('unshare', [...UNSHARE_MOUNTS, 'sh', '-c', SCRIPT, 'sh', ...command], { cwd });
  const { stdout, stderr } = await run;
  const [status, free] = stdout.trim().split(/\s+/).map(Number);
  const after = join(cwd, 'after');
  expect(await digests(after, 2)).toEqual(await digests(dataDir, 2));
  expect(readdirSync(after).filter((name) => /compact|lock\./.test(name))).toEqual([]);
  const pagesLeft = (await digests(after, 1)).length;
  return { status, stderr, free, pagesLeft, after, size: sizeOf(after) };
}

describeWithMounts('a prune on a full disk', () => {
  it.each([
    ['most of the store', [800, 100], 0],
    ['less than what stays', [400, 1000], 0],
    ['in a file with a page that is larger than the room', [400, 100, 10, 2_000_000], 0],
    ['the source of the dictionary of the pages that stay', [400, 300, 200, 300, 5000], 0],
    ['less than what stays, with a little room', [400, 1000], 1_000_000],
  ])('gives back the space of a run that is %s', async (_, runs, bytesLeft) => {
    const { status, stderr, free, pagesLeft, after } = await pruneFirstRun(runs, bytesLeft);
    expect([status, pagesLeft], stderr).toEqual([0, 0]);
    expect(free - bytesLeft).toBeGreaterThan(runs[2] > 10 ? (runs[0] - runs[2]) * 8000 : runs[0] * 8000);
    const { bodies } = await importBytes(responseRecord('http://a.test/', 'new'.repeat(9000)), { dataDir: after });
    expect(bodies['/']).toHaveLength(27_000);
  });

  it('without fallocate, moves more pages than it has room for', async () => {
    const { status, stderr, free, pagesLeft } = await pruneFirstRun([800, 400, 400], 500_000, '/nowhere');
    expect([status, pagesLeft], stderr).toEqual([0, 0]);
    expect(free).toBeGreaterThan(4_000_000);
  });

  it('without fallocate, removes nothing unless each page that stays can be copied', async () => {
    expect(await pruneFirstRun([400, 400, 10, 2_000_000], 1_000_000, '/nowhere')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Nothing was removed\. Free \d\.\d MB/),
      pagesLeft: 400,
    });
    const { status, pagesLeft, size } = await pruneFirstRun([400, 40], 1_000_000, '/nowhere');
    expect([status, pagesLeft, size < 1_000_000]).toEqual([0, 0, true]);
  });
});
