import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { links, range, site } from '../../support/crawling.js';
import { parseLines, scratchFolder, spiderSource, WEIR } from '../../support/harness.js';
import { describeWithMounts, UNSHARE_MOUNTS } from '../../support/needs.js';

const SCRIPT = `size=$1 output=$2; shift 2
mkdir disk && mount -t tmpfs -o size=$size tmpfs disk
"$@" -o $output; echo $?
mount -o remount,size=20m disk
"$@" -o $output 2>/dev/null; echo $?
cat $output`;

describeWithMounts('a crawl on a full disk', () => {
  it.each([
    [
      'a store before its first byte of data',
      '8k',
      'disk/store',
      'out.jsonl',
      /^Can't write to the store .*may be full/m,
    ],
    ['a store', '200k', 'disk/store', 'out.jsonl', /^Can't write to the store .*may be full/m],
    ['an output', '40k', 'store', 'disk/out.jsonl', /^Can't write to disk\/out.jsonl: no space left/m],
  ])('stops clearly when the disk fills under %s, and loses nothing', async (_, size, dataDir, output, message) => {
    const paths = range(30, (n) => `/${n}`);
    const noise = () => Buffer.from(crypto.getRandomValues(new Uint8Array(2000))).toString('hex');
    const { origin } = await site({ '/': links(...paths), '*': noise });
    const cwd = scratchFolder({
      'a.ts': spiderSource(`startUrls = ['${origin}/']; settings = { delayMs: 0, robots: false, dataDir: '${dataDir}' };
      *parse(page: Page) { yield { url: page.url, text: page.source }; yield* page.followAll(page.css('a')); }`),
    });
    const command = ['sh', '-c', SCRIPT, 'sh', size, output, process.execPath, WEIR, 'crawl', 'a.ts'];
    const { stdout, stderr } = await promisify(execFile)('unshare', [...UNSHARE_MOUNTS, ...command], { cwd });
    const [first, second, ...items] = parseLines(stdout);
    expect([first, second, stderr]).toEqual([1, 0, expect.stringMatching(message)]);
    expect(items.map(({ url }) => String(url).slice(origin.length)).toSorted()).toEqual(
      ['/', ...paths].map(String).toSorted(),
    );
  });
});
