/** A headless Chromium, driven over its DevTools pipe, so that no driver has to be installed and no port is opened. */
import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { OFFLINE_FLAGS } from '../../crawler/downloader/browser/chromium.js';

const ANSWER_MS = 60_000;
const CLOSE_MS = 3000;
const FLAGS = [
  '--headless',
  '--remote-debugging-pipe',
  ...OFFLINE_FLAGS,
  '--disable-extensions',
  '--disable-dev-shm-usage',
  '--no-first-run',
];

interface Answer {
  readonly id?: number;
  readonly result?: unknown;
  readonly error?: { readonly message: string };
}

export class DevTools {
  private readonly profile: string = mkdtempSync(join(tmpdir(), 'weir-chromium-'));
  private readonly child: ChildProcess;
  private readonly ended: Promise<Answer>;
  private readonly waiting: Map<number, (answer: Answer) => void> = new Map();
  private lastId: number = 0;

  constructor(executable: string, flags: readonly string[]) {
    const args = [...FLAGS, ...flags, `--user-data-dir=${this.profile}`, 'about:blank'];
    this.child = spawn(executable, args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
    this.ended = new Promise((resolve) => {
      for (const event of ['exit', 'error'])
        this.child.on(event, () => resolve({ error: { message: 'the browser ended' } }));
    });
    void this.ended.then((answer) => this.waiting.forEach((resolve) => resolve(answer)));
    for (const pipe of this.child.stdio) pipe?.on('error', () => {});
    let partial = '';
    (this.child.stdio[4] as Readable).setEncoding('utf8').on('data', (text: string) => {
      const messages = text.split('\0');
      messages[0] = partial + messages[0];
      partial = messages.pop() ?? '';
      for (const answer of messages.map((message) => JSON.parse(message) as Answer))
        this.waiting.get(answer.id ?? 0)?.(answer);
    });
  }

  async send<Result>(method: string, params: object = {}, sessionId?: string): Promise<Result> {
    const id = ++this.lastId;
    const timer = setTimeout(() => this.child.kill('SIGKILL'), ANSWER_MS);
    const answer = new Promise<Answer>((resolve) => this.waiting.set(id, resolve));
    (this.child.stdio[3] as Writable).write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const hasEnded = this.child.exitCode !== null || this.child.signalCode !== null;
    const { result, error } = await (hasEnded ? this.ended : answer);
    clearTimeout(timer);
    this.waiting.delete(id);
    if (error !== undefined) throw new Error(error.message);
    return result as Result;
  }

  async close(): Promise<void> {
    const timer = setTimeout(() => this.child.kill('SIGKILL'), CLOSE_MS);
    await this.send('Browser.close').catch(() => {});
    await this.ended;
    clearTimeout(timer);
    rmSync(this.profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
