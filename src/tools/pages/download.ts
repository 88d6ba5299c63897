/** Downloads one URL by a crawl of its own, so that robots.txt, redirects, cookies and limits are a crawl's. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crawl } from '../../crawler/engine/crawl.js';
import type { LoadedSpider } from '../../crawler/executor/project.js';
import { contentTypeOf, type StoredResponse } from '../../crawler/model/response.js';
import { Signals } from '../../crawler/model/signals.js';
import type { HttpResponse, Middleware } from '../../crawler/spider/middleware.js';
import type { Settings } from '../../crawler/spider/settings.js';
import { Spider } from '../../crawler/spider/spider.js';
import { charsetOf } from '../../document/encoding/content-type.js';
import { type Failure, Request } from '../../document/request/request.js';
import { WeirError } from '../../util/errors.js';
import { INTERRUPTED_STATUS, STOP_SIGNALS } from '../../util/stop-signals.js';

const NO_LIMITS = { maxPages: null, maxItems: null, maxTimeMs: null, maxErrors: null };

/** Asks for one URL through another spider's middleware, and keeps each response on the way. */
class Probe extends Spider {
  readonly name: string = 'probe';
  readonly responses: StoredResponse[] = [];
  failure: Failure | undefined;

  constructor(
    private readonly request: Request,
    middleware: readonly Middleware[],
  ) {
    super();
    const record: Middleware = async (asked, next) => {
      const { status, headers, body, rendering }: HttpResponse & Pick<StoredResponse, 'rendering'> = await next(asked);
      const declaredCharset = charsetOf(contentTypeOf({ headers }));
      if (this.responses.at(-1)?.status === status && this.responses.at(-1)?.url === asked.url) this.responses.pop();
      this.responses.push({ url: asked.url, status, headers, body, declaredCharset, fetchedAt: Date.now(), rendering });
      return { status, headers, body };
    };
    this.middleware = [record, ...middleware];
  }

  override start(): Request[] {
    return [this.request];
  }

  override parse(): never[] {
    return [];
  }

  override onError(failure: Failure): void {
    this.failure = failure;
  }
}

/** The folder holds cookies and pages, so it goes even if the process is stopped. */
async function inTemporaryFolder(use: (folder: string) => Promise<unknown>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'weir-fetch-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const stop = (): never => process.exit(INTERRUPTED_STATUS);
  process.once('exit', remove);
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    await use(folder);
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    process.off('exit', remove);
    remove();
  }
}

/** The responses from the first to the one that the redirects end at, which may have any status. */
export async function download(
  request: Request,
  given: Settings,
  { spider, file }: LoadedSpider,
  onNote: (line: string) => void,
): Promise<StoredResponse[]> {
  const probe = new Probe(request, spider.middleware);
  await inTemporaryFolder((dataDir) =>
    crawl({
      loaded: { spider: probe, file },
      args: {},
      settings: { ...given, ...NO_LIMITS, dataDir, cache: 'off', pageStore: null },
      overridden: [],
      outputs: [],
      signal: new AbortController().signal,
      signals: new Signals().on('note', onNote),
      fresh: true,
    }),
  );
  const { failure, responses } = probe;
  // An error page or a challenge is shown like any other.
  if (failure === undefined || (failure.status !== undefined && failure.status === responses.at(-1)?.status))
    return responses;
  const advice = failure.kind === 'robots' ? ' To fetch it all the same, add -s robots=false.' : '';
  throw new WeirError(`Can't fetch ${failure.url}: ${failure.message}.${advice}`);
}
