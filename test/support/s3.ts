/** rclone's S3 server on loopback. It checks signatures, and keeps the bucket `data` in a folder. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeNeeding } from './needs.js';
import { freePort } from './redis.js';

export function describeWithS3(title: string, suite: () => void) {
  const help = spawnSync('rclone', ['serve', 's3', '--help'], { encoding: 'utf8' });
  describeNeeding('rclone 1.65 or later', help.stdout?.includes('--auth-key') === true, title, suite);
}

export async function startS3() {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'weir-s3-')), await freePort()];
  mkdirSync(join(folder, 'data'));
  // The credentials are explicit, and the client may look neither in the user's files nor at a metadata address.
  const env = {
    AWS_ACCESS_KEY_ID: 'weir',
    AWS_SECRET_ACCESS_KEY: 'sw0rdf1sh-s3cret',
    AWS_REGION: 'us-east-1',
    AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
    AWS_ENDPOINT_URL_S3: '',
    AWS_PROFILE: '',
    AWS_SESSION_TOKEN: '',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  };
  const flags = ['--addr', `127.0.0.1:${port}`, '--auth-key', `weir,${env.AWS_SECRET_ACCESS_KEY}`];
  let server;
  async function start() {
    const args = ['serve', 's3', folder, ...flags, '--config', '/dev/null', '--dir-cache-time', '0s'];
    server = spawn('rclone', args, { stdio: ['ignore', 'ignore', 'pipe'] });
    await new Promise((resolve, reject) => {
      server.stderr.on('data', (line) => /starting s3 server/i.test(line) && resolve(line));
      server.on('exit', () => reject(new Error('rclone ended')));
    });
  }
  const stop = async () => server.kill('SIGKILL') && once(server, 'exit');
  await start();
  const remove = () => stop().then(() => rmSync(folder, { recursive: true, force: true }));
  return { env, start, stop, remove, path: (key = '') => join(folder, 'data', key) };
}
