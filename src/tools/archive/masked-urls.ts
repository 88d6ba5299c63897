import { resolveLocation } from '../../crawler/downloader/location.js';
import { digestOf } from '../../crawler/model/fingerprint.js';
import { hasPassword, maskSecrets, maskWithTag, stripUserInfo } from '../../util/masking.js';
import { canonicalUrl } from '../../util/urls.js';

function keyOf(url: string): string {
  return digestOf(canonicalUrl(stripUserInfo(url)));
}

/** Masks the URLs of one archive, in which two pages must not come to have one URL. */
export class MaskedUrls {
  /** For each masked URL, the one that it stands for, or `null` if there are several. */
  private readonly originals: Map<string, string | null> = new Map();

  add(url: string): void {
    const masked = maskSecrets(url);
    if (masked === url) return;
    const [key, original] = [keyOf(masked), keyOf(url)];
    const earlier = this.originals.get(key);
    this.originals.set(key, earlier === undefined || earlier === original ? original : null);
  }

  /** Whether it must share its masked URL with another page. */
  isAmbiguous(url: string): boolean {
    return this.isShared(url) && hasPassword(url);
  }

  mask(url: string): string {
    return this.isShared(url) && !hasPassword(url) ? maskWithTag(url) : maskSecrets(url);
  }

  /** A Location header, which must still lead to its page's record. */
  maskLocation(location: string, base: string): string {
    const masked = maskSecrets(location);
    const target = masked === location ? undefined : resolveLocation(location, base)?.href;
    return target !== undefined && this.isShared(target) ? this.mask(target) : masked;
  }

  private isShared(url: string): boolean {
    return this.originals.size > 0 && this.originals.get(keyOf(maskSecrets(url))) === null;
  }
}
