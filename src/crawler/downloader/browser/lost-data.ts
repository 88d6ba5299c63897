import { hash } from 'node:crypto';
import type { HttpRequest } from '../../../document/request/request.js';
import { isSuccess, isTransient } from '../../../document/request/statuses.js';
import { looksLikeLogin } from '../../../util/login-urls.js';
import { headerOf, type StoredResponse } from '../../model/response.js';
import { DownloadError } from '../faults.js';
import { resolveLocation } from '../location.js';
import { shortened } from './notices.js';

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

  get description(): string | undefined {
    const [first] = this.lost.values();
    return first;
  }

  /** A failure counts if the request `isData`, or if its endpoint has given the page data before. */
  note(request: HttpRequest, result: StoredResponse | DownloadError, isOfAction: boolean, isData: boolean): void {
    const isFault = result instanceof DownloadError;
    if (!isFault && isSuccess(result.status)) {
      if (result.body.length > 0) this.sources.add(nameEndpoint(request));
      this.lost.delete(nameRequest(request));
    } else if (isOfAction && isRefusal(result) && (isData || this.sources.has(nameEndpoint(request)))) {
      const cause = isFault ? result.message : `HTTP ${result.status}`;
      this.lost.set(nameRequest(request), `an action asked for ${shortened(request.url)}, which failed: ${cause}`);
    }
  }
}
