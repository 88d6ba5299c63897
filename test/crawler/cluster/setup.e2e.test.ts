import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { site } from '../../support/crawling.js';
import { CHECKOUT, scratchFolder } from '../../support/harness.js';
import { describeWithRedis, freePort, startRedis } from '../../support/redis.js';
import { httpProxy } from '../downloader/support/proxies.js';
import { certificate, describeWithOpenssl, rawServer, respond } from '../downloader/support/servers.js';
import { coordinator, failure, FILES, launch, listing, until } from './support.js';

const work = (url, flags = [], options = {}) =>
  launch(scratchFolder(FILES), ['worker', 'test', '--cluster', url, ...flags], options);

it('gives the install command for missing packages', async () => {
  const copy = scratchFolder();
  for (const name of ['dist', 'package.json']) cpSync(join(CHECKOUT, name), join(copy, name), { recursive: true });
  mkdirSync(join(copy, 'node_modules'));
  for (const name of readdirSync(join(CHECKOUT, 'node_modules')).filter((each) => !/^(?:bullmq|ioredis)$/.test(each)))
    symlinkSync(join(CHECKOUT, 'node_modules', name), join(copy, 'node_modules', name));
  const run = work(`redis://127.0.0.1:${await freePort()}`, [], { main: join(copy, 'dist/cli/main.js') });
  expect(await run.ended).toEqual(failure(2, 'Run: npm install bullmq@6 ioredis@6'));
});

describeWithRedis('a coordinator that starts first', () => {
  it('says that it has no workers, sends nothing, and stops on Ctrl-C; a later worker has its own proxy', async () => {
    const [redis, proxy] = [await startRedis(), await httpProxy()];
    const { origin, log } = await site({ '*': listing(['/a']) });
    const cluster = coordinator(redis.url, `${origin}/`);
    const first = cluster.crawl();
    await first.says(`No workers are running. Waiting for one: weir worker test --cluster ${redis.url}`);
    first.kill('SIGINT');
    expect([(await first.ended).status, log, redis.keys()]).toEqual([130, [], []]);

    // Another spider on the same Redis, whose name would match this one's as a pattern.
    const other = { ...FILES, 'spiders/test.ts': FILES['spiders/test.ts'].replace('"test"', '"t*"') };
    const second = cluster.crawl({ robots: false, timeoutMs: 60_000 });
    const bystander = launch(scratchFolder(other), [
      'crawl',
      't*',
      '-a',
      `url=${origin}/other`,
      '--cluster',
      redis.url,
    ]);
    await Promise.all([second, bystander].map((run) => run.says('No workers')));
    work(redis.url, ['-s', `proxy=${proxy.address}`]);
    expect(await second.ended).toMatchObject({ status: 0 });
    expect(cluster.items()).toHaveLength(2);
    expect(proxy.asked[0]).toBe(`GET ${origin}/`);
    expect([log.length, bystander.isOver]).toEqual([2, false]);

    // A killed coordinator's arguments don't stay in Redis.
    bystander.kill();
    await until(() => redis.keys().length === 0);
  });
});

describeWithRedis('a worker that cannot do the work', () => {
  it('stops and says why on both sides, and its page waits for another', async () => {
    const redis = await startRedis();
    const { origin, urls } = await site({ '/': '<embed src=/app>' });
    const run = coordinator(redis.url, `${origin}/`).crawl({ robots: false });
    expect(await work(redis.url, ['-s', 'chromium=/no/such']).ended).toEqual(failure(2, '/no/such'));
    await run.says('has stopped');
    run.kill('SIGINT');
    expect(await run.ended).toEqual({ status: 130, output: expect.stringMatching(/has stopped.*\/no\/such/) });
    expect([run.count('Gave up'), urls()]).toEqual([0, ['/']]);
  });
});

describeWithRedis('a Redis with a password', () => {
  describeWithOpenssl('and TLS', () => {
    it("works, the password is never printed, and workers get the coordinator's certificates", async () => {
      const { key, cert } = certificate();
      const secrets = scratchFolder({ key, cert });
      const [keyFile, certFile] = [join(secrets, 'key'), join(secrets, 'cert')];
      const port = await freePort();
      const tls = [
        '--tls-port',
        port,
        '--tls-cert-file',
        certFile,
        '--tls-key-file',
        keyFile,
        '--tls-auth-clients',
        'no',
      ];
      await startRedis([...tls, '--requirepass', 's3cret/@']);
      const url = `rediss://:s3cret%2F%40@127.0.0.1:${port}/2`;
      const env = { NODE_EXTRA_CA_CERTS: certFile };
      const secure = await rawServer((socket) => socket.write(respond('<h1>secure</h1>')), { secure: { key, cert } });
      const files = { ...FILES, 'weir.config.ts': "export default { ca: 'ca.pem' };" };
      const cluster = coordinator(url, `${secure.origin}/`, { ...files, 'ca.pem': cert });

      const runs = [
        launch(scratchFolder(files), ['worker', 'test', '--cluster', url], { env }),
        work(url),
        work(url.replace('%40', ''), [], { env }),
      ];
      const [, untrusting, mistaken] = runs;
      runs.push(cluster.crawl({ robots: false, timeoutMs: 60_000 }));
      expect(await untrusting.ended).toEqual(failure(1, 'self-signed certificate'));
      expect(await mistaken.ended).toEqual(failure(2, 'WRONGPASS'));
      expect(await runs[3].ended).toMatchObject({ status: 0 });
      expect(cluster.items()).toMatchObject([{ title: 'SECURE' }]);
      for (const { output } of runs) expect(output).not.toContain('s3cret');
    });
  });
});
