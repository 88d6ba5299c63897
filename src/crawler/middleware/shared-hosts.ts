import { hostOf } from '../../util/urls.js';
import { Postponed } from '../model/errors.js';
import type { DownloadRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { SharedHosts } from '../scheduler/shared-hosts.js';
import type { DownloaderMiddleware, Fetch, MiddlewareContext, SendOptions } from './middleware.js';

/** In a command with several spiders, makes a request that has its own spider's lease wait for the others too. */
export class SharedHostsMiddleware implements DownloaderMiddleware<SendOptions> {
  constructor(
    private readonly context: MiddlewareContext,
    private readonly hosts: SharedHosts,
  ) {
    const { signals, scheduler, settings } = context;
    // So that a quicker spider is held to this one's pace from its first request.
    signals.on('startRequestRead', ({ url }) => hosts.open(hostOf(url)).tighten(settings));
    const dismissIfClosed = (): void => {
      if (!scheduler.isClosed) return;
      signals.off('wake', dismissIfClosed);
      hosts.dismiss(this);
    };
    signals.on('wake', dismissIfClosed);
  }

  async fetch(request: DownloadRequest, options: SendOptions, next: Fetch<SendOptions>): Promise<StoredResponse> {
    const { scheduler, settings } = this.context;
    const { lease } = options;
    if (scheduler.isClosed) throw new Postponed();
    const host = this.hosts.open(lease.slotKey);
    host.tighten(settings, lease.slot);
    const shared = await host.acquire(this);
    lease.onSent = shared.sent;
    try {
      return await next(request, options);
    } finally {
      // By then the throttle has read the response's Retry-After.
      setImmediate(() => {
        host.tighten(settings, lease.slot);
        shared.end();
      });
    }
  }
}
