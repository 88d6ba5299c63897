import { type Rules, text, wholeNumber } from '../model/setting-rules.js';
import { VERSION } from '../model/version.js';

export interface DownloadSettings {
  /** For a whole exchange, from DNS to the last byte. */
  timeoutMs: number;
  /** For a body, after decompression. */
  maxBytes: number;
  userAgent: string;
}

export const DOWNLOAD_RULES: Rules<DownloadSettings> = {
  timeoutMs: wholeNumber(30_000, 1),
  maxBytes: wholeNumber(64 * 1024 * 1024, 1),
  userAgent: text(`weir/${VERSION}`),
};
