import { createHmac } from 'node:crypto';
import type { Visit } from './visit.js';

/** Names requests and visits. The hash is keyed, so that a stored fingerprint can't confirm a guessed password. */
export class Fingerprints {
  constructor(private readonly secret: Uint8Array) {}

  /** Names an HTTP exchange. A redirect back to a URL that it came through is another exchange. */
  ofRequest({ method, url, body, redirectedFrom }: Visit): string {
    const canonical = new URL(url);
    canonical.hash = '';
    canonical.searchParams.sort();
    const hash = createHmac('sha256', this.secret).update(`${method} ${canonical.href}\n`);
    const occurrence = redirectedFrom.filter((earlier) => earlier === url).length;
    return `${hash
      .update(body ?? '')
      .digest()
      .toString('base64url', 0, 18)}.${occurrence}`;
  }

  /** Each callback runs once on a page. */
  ofVisit(visit: Visit): string {
    return `${this.ofRequest(visit)} ${visit.callback}`;
  }
}
