import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, vi } from 'vitest';
import { Downloader } from '../../../../src/crawler/downloader/downloader.js';
import { DownloadError } from '../../../../src/crawler/downloader/faults.js';
import { pageOf } from '../../../../src/crawler/executor/inline-executor.js';
import { resolveSettings } from '../../../../src/crawler/spider/settings.js';
import { CHROMIUM } from '../../../support/chromium.js';
import { scratchFolder } from '../../../support/harness.js';

/** A page whose script may call `say(text)`, which adds a `<p>`. */
export const scripted = (code, markup = '') =>
  `<!doctype html><body>${markup}<script>
  const say = (text) => document.body.append(Object.assign(document.createElement('p'), { textContent: text }));
  const get = (...args) => fetch(...args).then((response) => response.text(), () => 'failed');
  (async () => { ${code} })();</script>`;

export const send =
  (body, headers = {}, status = 200) =>
  (response) =>
    void response.writeHead(status, headers).end(body);

export const NO_BROWSER = { chromium: '/no/such/chromium' };

export const hang = () => {};

/** A downloader for a whole suite, to which every name is 127.0.0.1. Only the page's own host counts as named. */
export function renderer(values = {}) {
  const settings = resolveSettings([{ origin: 'test', values }]);
  const downloader = new Downloader(settings, { environment: {}, lookup: async () => ['127.0.0.1'] });
  const fetch = (url, order = {}) =>
    downloader.fetch({ url, method: 'GET', headers: {}, body: null, render: {}, ...order }, { named: true });
  return {
    close: () => downloader.close(),
    async render(url, order = {}) {
      const response = await fetch(url, order);
      const page = pageOf(response, settings);
      const notices = response.rendering?.notices.map(({ message }) => message);
      return { response, page, notices, said: page.getAll('body > p::text') };
    },
    async fault(url, order = {}) {
      const error = await fetch(url, order).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(DownloadError);
      return { ...error.fault, retryable: error.retryable };
    },
  };
}

export function sharedRenderer(values = {}) {
  const made = renderer(values);
  afterAll(made.close);
  return made;
}

/** A Chromium that tells the id of each process that it is started as. */
export function tracedChromium() {
  const folder = scratchFolder({
    chromium: `#!/bin/sh\necho $$ >> "$(dirname "$0")/pids"\nexec "${CHROMIUM}" "$@"\n`,
  });
  const [path, log] = [join(folder, 'chromium'), join(folder, 'pids')];
  chmodSync(path, 0o755);
  const pids = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(Number) : []);
  // Each browser leads a process group.
  const processes = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'pid=,pgid=,stat=,args='], { encoding: 'utf8', maxBuffer: 2 ** 26 })
      .split('\n')
      .map((line) => line.trim().split(/\s+/))
      .filter(([, group, state]) => pids().includes(Number(group)) && !state.startsWith('Z'))
      .map(([pid, , , ...args]) => ({ pid: Number(pid), args }));
  return { path, pids, processes, allEnded: () => until(() => expect(processes()).toEqual([])) };
}

export const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });
