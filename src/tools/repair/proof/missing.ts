/** Counts the pages that mended links lead to, and that the crawl never asked for. */
import type { Fingerprints } from '../../../crawler/model/fingerprint.js';
import type { QueuedRequest } from '../../../crawler/model/queued-request.js';
import { OffsiteFilter } from '../../../crawler/scheduler/offsite-filter.js';
import type { SpiderContext } from '../context.js';
import type { RunPages } from '../recording/run-pages.js';
import type { TrialPage } from '../recording/trial.js';

export class MissingPages {
  readonly urls: string[] = [];
  private readonly known: Set<string>;
  private readonly offsite: OffsiteFilter;
  private readonly fingerprints: Fingerprints;

  constructor(
    context: SpiderContext,
    private readonly run: RunPages,
    private readonly callbacks: ReadonlySet<string>,
  ) {
    this.known = new Set(run.pages.map(({ askedUrl, callback }) => `${callback} ${askedUrl}`));
    this.offsite = new OffsiteFilter(context.loaded.spider.allowedDomains, context.settingsOf(run.run).maxDepth);
    this.fingerprints = context.store.fingerprintsOf(run.run);
  }

  add({ request, requests }: TrialPage): void {
    if (!this.callbacks.has(request.callback)) return;
    for (const each of requests) {
      const key = `${each.callback} ${each.url}`;
      if (this.known.has(key)) continue;
      this.known.add(key);
      if (this.isMissing(each)) this.urls.push(each.url);
    }
  }

  private isMissing(request: QueuedRequest): boolean {
    const { offsite, fingerprints } = this;
    if (!offsite.allows(request.url) || request.depth > (offsite.maxDepth ?? Infinity)) return false;
    const asked = this.run.history.toQueuedRequest(
      fingerprints.ofRequest(fingerprints.withLogin(request)),
      request.callback,
    );
    return asked === undefined || (asked !== 'waiting' && asked.failure?.kind === 'missing');
  }
}
