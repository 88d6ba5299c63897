import type { Browser as Driver, BrowserContext } from 'playwright-core';
import { messageOf, UsageError } from '../../../util/errors.js';
import { importOptional } from '../../../util/optional-package.js';
import { startTimeout } from '../../../util/timeouts.js';
import { findChromium, OFFLINE_FLAGS } from './chromium.js';

const LAUNCH_MS = 60_000;
/** A browser that takes longer to open or close a tab is hung. */
const ANSWER_MS = 30_000;
/** A frame in a process of its own would be out of the tab's reach, and so have no network. */
const ONE_PROCESS_PER_TAB = '--disable-site-isolation-trials';

function launchFailure(path: string, error: unknown): UsageError {
  const log = messageOf(error);
  if (/sandboxing failed|no usable sandbox|SUID sandbox/i.test(log))
    return new UsageError(
      `Rendering needs Chromium's sandbox, which ${path} can't start here. docs/rendering.md says what to do.`,
    );
  const lastWords = [...log.matchAll(/\[err\] *(.+)/g)].at(-1)?.[1] ?? log.split('\n', 1)[0];
  return new UsageError(`Rendering needs Chromium, and ${path} could not be started: ${lastWords}`);
}

/** One Chromium process. It is driven over a pipe, and ends when that closes, however weir's own process ends. */
export class Browser {
  private isKilled: boolean = false;

  private constructor(
    private readonly driver: Driver,
    private readonly pid: number | undefined,
  ) {}

  static async launch(setting: string | null): Promise<Browser> {
    type Playwright = { default: typeof import('playwright-core') };
    const { chromium } = (await importOptional<Playwright>('Rendering', 'playwright-core')).default;
    const found = findChromium(setting);
    if ('problem' in found)
      throw new UsageError(`Rendering needs Chromium or Chrome, but ${found.problem}. Install it, or set its path.`);
    let driver: Driver | undefined;
    try {
      driver = await chromium.launch({
        executablePath: found.path,
        args: [...OFFLINE_FLAGS, ONE_PROCESS_PER_TAB],
        ignoreDefaultArgs: ['--disable-popup-blocking'],
        // Chromium refuses to run its sandbox as root.
        chromiumSandbox: process.getuid?.() !== 0,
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
      throw launchFailure(found.path, error);
    }
  }

  get isAlive(): boolean {
    return !this.isKilled && this.driver.isConnected();
  }

  /** A profile in memory, which shares no cookie, storage or cache with any other. */
  newContext(userAgent: string): Promise<BrowserContext> {
    return this.promptly(this.driver.newContext({ userAgent, serviceWorkers: 'block', acceptDownloads: false }));
  }

  /** For a step that no page can hold up. If it hangs, so does the browser, which is then ended. */
  async promptly<Result>(step: Promise<Result>): Promise<Result> {
    let cancel: (() => void) | undefined;
    const hung = new Promise<void>((resolve) => (cancel = startTimeout(ANSWER_MS, resolve))).then(() => {
      this.kill();
      throw new Error('the browser hung');
    });
    return Promise.race([step, hung]).finally(cancel);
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
