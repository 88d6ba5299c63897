/** Finds and runs Chromium, with no network of its own. Rendering and `weir compare` share this. */
import { statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { Browser as Driver, BrowserContext } from 'playwright-core';
import { messageOf } from '../../../util/errors.js';
import { importOptional } from '../../../util/optional-package.js';
import { within } from '../../../util/timeouts.js';

const LAUNCH_MS = 60_000;
/** A browser that takes longer to open or close a tab is hung. */
const ANSWER_MS = 30_000;
const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome.exe'];
const ON_A_MAC = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

const FLAGS = [
  // No name and no address resolves, so neither a page nor the browser itself can reach anything.
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  // WebRTC sends UDP without asking the resolver. Chromium's builds differ in the name of the switch.
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
  // A frame in a process of its own would be out of the tab's reach, and so have no network.
  '--disable-site-isolation-trials',
];

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The program that the `chromium` setting or `CHROME_PATH` names, or else one on the `PATH`. */
export function findChromium(setting: string | null): { readonly path: string } | { readonly problem: string } {
  const { CHROME_PATH, PATH = '' } = process.env;
  const onPath = (names: readonly string[]): string[] =>
    PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const named = setting ?? (CHROME_PATH || null);
  const path = (named === null ? [...onPath(PROGRAMS), ...ON_A_MAC] : [named, ...onPath([named])]).find(isFile);
  if (path !== undefined) return { path: resolve(path) };
  if (named === null) return { problem: 'there is none on the PATH, and the chromium setting names none' };
  return { problem: `${setting === null ? 'CHROME_PATH' : 'the chromium setting'} names ${named}, which is not there` };
}

/** Chromium ended as it started. */
export class LaunchError extends Error {
  readonly lacksSandbox: boolean;

  constructor(path: string, log: string) {
    super(`${path} could not be started: ${[...log.matchAll(/\[err\] *(.+)/g)].at(-1)?.[1] ?? log.split('\n', 1)[0]}`);
    this.lacksSandbox = /sandboxing failed|no usable sandbox|SUID sandbox/i.test(log);
  }
}

/** One Chromium process. It is driven over a pipe, and ends when that closes, however weir's own process ends. */
export class Browser {
  private isKilled: boolean = false;

  private constructor(
    private readonly driver: Driver,
    private readonly pid: number | undefined,
  ) {}

  /** `purpose` goes before "needs the package". Chromium refuses to run its sandbox as root. */
  static async launch(path: string, purpose: string, sandbox: boolean = process.getuid?.() !== 0): Promise<Browser> {
    type Playwright = { default: typeof import('playwright-core') };
    const { chromium } = (await importOptional<Playwright>(purpose, 'playwright-core')).default;
    let driver: Driver | undefined;
    try {
      driver = await chromium.launch({
        executablePath: path,
        args: FLAGS,
        ignoreDefaultArgs: ['--disable-popup-blocking'],
        chromiumSandbox: sandbox,
        // A signal drains the crawl, which needs the browser until then.
        handleSIGINT: false,
        handleSIGTERM: false,
        handleSIGHUP: false,
        timeout: LAUNCH_MS,
      });
      const { processInfo } = await (await driver.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
      return new Browser(driver, processInfo.find(({ type }) => type === 'browser')?.id);
    } catch (error) {
      await driver?.close();
      throw new LaunchError(path, messageOf(error));
    }
  }

  get version(): string {
    return this.driver.version();
  }

  get isAlive(): boolean {
    return !this.isKilled && this.driver.isConnected();
  }

  /** A profile in memory, which shares no cookie, storage or cache with any other. */
  newContext(userAgent?: string): Promise<BrowserContext> {
    return this.promptly(this.driver.newContext({ userAgent, serviceWorkers: 'block', acceptDownloads: false }));
  }

  /** For a step that no page can hold up. If it hangs, so does the browser, which is then ended. */
  async promptly<Result>(step: Promise<Result>): Promise<Result> {
    const wrapped = step.then((result) => ({ result }));
    const answer = await within(ANSWER_MS, wrapped);
    if (answer !== undefined) return answer.result;
    this.kill();
    throw new Error('the browser hung');
  }

  async close(): Promise<void> {
    await this.promptly(this.driver.close()).catch(() => {});
  }

  private kill(): void {
    const { isAlive, pid } = this;
    this.isKilled = true;
    try {
      if (isAlive && pid !== undefined) process.kill(pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  }
}
