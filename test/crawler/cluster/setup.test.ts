import { expect, it } from 'vitest';
import { parseAddress } from '../../../src/crawler/cluster/address.js';
import { scratchFolder, spiderSource } from '../../support/harness.js';
import { freePort } from '../../support/redis.js';
import { failure, FILES, launchWarm } from './support.js';

it('reads a URL whole, and repeats no part of a bad one', () => {
  expect(parseAddress('rediss://ann:p%2Fw@d@[::1]/3')).toEqual({
    label: 'rediss://[::1]/3',
    isSecure: true,
    host: '::1',
    port: 6379,
    db: 3,
    username: 'ann',
    password: 'p/w@d',
  });
  for (const url of [
    '',
    'host:6379',
    'http://:s3cret@h',
    'redis://:s3cret/x@h',
    'redis://a:1#s3cret@h',
    'redis://h?password=s3cret',
  ])
    expect(() => parseAddress(url)).toThrow(/^(?!.*s3cret)The cluster must be a URL/);
});

it('refuses a spider that is not parallel, and a setting that is not for a worker, and says that Redis is unreachable', async () => {
  const url = `redis://:s3cret@127.0.0.1:${await freePort()}`;
  const serial = scratchFolder({ 'spiders/test.ts': spiderSource('') });
  const parallel = scratchFolder(FILES);
  const commands = [
    [serial, ['crawl', 'test'], 2, 'is not marked parallel'],
    [serial, ['worker', 'test'], 2, 'is not marked parallel'],
    [serial, ['worker', 'test', url], 2, 'Unknown'],
    [parallel, ['worker', 'test', '-s', 'delayMs=0'], 2, 'A worker takes delayMs from its coordinator'],
    [parallel, ['worker', 'test'], 1, "Can't reach Redis at redis://127.0.0.1:"],
    [parallel, ['crawl', 'test', '-a', 'url=unused'], 1, 'the connection was refused'],
  ];
  for (const [folder, args, status, words] of commands) {
    const ended = await launchWarm(folder, [args, '--cluster', url].flat()).ended;
    expect(ended).toEqual(failure(status, words));
    expect(ended.output).not.toContain('s3cret');
  }
});
