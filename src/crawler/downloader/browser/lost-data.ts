import { hash } from 'node:crypto';
import type { HttpRequest } from '../../../document/request/request.js';
import { isSuccess, isTransient } from '../../../document/request/statuses.js';
import { looksLikeLogin } from '../../../util/login-urls.js';
import { contentTypeOf, headerOf, type StoredResponse } from '../../model/response.js';
import { DownloadError } from '../faults.js';
import { resolveLocation } from '../location.js';
import { shortened } from './notices.js';

/** Without `capture`, any request to the page's own site may be for its data. */
export type Purpose = 'data' | 'maybeData' | 'other';

/** A 400 or a 404 is how many lists say that they have ended. */
function isRefusal(result: StoredResponse | DownloadError): boolean {
  if (result instanceof DownloadError) return true;
  const { status, url } = result;
  if (status === 401 || status === 403 || isTransient(status)) return true;
  const location = headerOf(result, 'location');
  const target = location === undefined ? null : resolveLocation(location, url);
  return target !== null && looksLikeLogin(target) && !looksLikeLogin(new URL(url));
}

function nameEndpoint({ url }: HttpRequest): string {
  return url.split('?', 1)[0];
}

function nameRequest({ method, url, body }: HttpRequest): string {
  return `${method} ${url} ${hash('sha256', body ?? '')}`;
}

/** The data that a page's actions asked for and never got. Without it, a list would pass for whole. */
export class LostData {
  private readonly sources: Set<string> = new Set();
  private readonly lost: Map<string, string> = new Map();
  /** The lost requests that are excused if the action gets data from another endpoint. */
  private refused: HttpRequest[] | undefined;

  get description(): string | undefined {
    const [first] = this.lost.values();
    return first;
  }

  /** An action that `isForData` has lost it if its own site refuses a request, and answers no other. */
  beginAction(isForData: boolean): void {
    this.refused = isForData ? [] : undefined;
  }

  /** A failure counts if the request is for `data`, or if its endpoint has given the page data before. */
  note(request: HttpRequest, result: StoredResponse | DownloadError, isOfAction: boolean, purpose: Purpose): void {
    const isFault = result instanceof DownloadError;
    const name = nameRequest(request);
    const isSuspect = isOfAction && purpose === 'maybeData';
    if (!isFault && isSuccess(result.status)) {
      this.lost.delete(name);
      if (result.body.length === 0) return;
      this.sources.add(nameEndpoint(request));
      if (!isSuspect || contentTypeOf(result)?.includes('script') === true) return;
      for (const each of this.refused ?? [])
        if (!this.sources.has(nameEndpoint(each))) this.lost.delete(nameRequest(each));
      this.refused = undefined;
    } else if (isOfAction && isRefusal(result)) {
      const isKnown = purpose === 'data' || this.sources.has(nameEndpoint(request));
      if (!isKnown && (!isSuspect || this.refused?.push(request) === undefined)) return;
      const cause = isFault ? result.message : `HTTP ${result.status}`;
      this.lost.set(name, `an action asked for ${shortened(request.url)}, which failed: ${cause}`);
    }
  }
}
