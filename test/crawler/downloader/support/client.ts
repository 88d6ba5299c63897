import { expect, onTestFinished } from 'vitest';
import { Downloader } from '../../../../src/crawler/downloader/downloader.js';
import { DownloadError } from '../../../../src/crawler/downloader/faults.js';
import { DOWNLOAD_RULES } from '../../../../src/crawler/downloader/settings.js';

const DEFAULTS = Object.fromEntries(Object.entries(DOWNLOAD_RULES).map(([name, { fallback }]) => [name, fallback]));

export const noSuchHost = () => Promise.reject(Object.assign(new Error('no such host'), { code: 'ENOTFOUND' }));

/** A downloader that sees neither this machine's proxy variables nor its resolver: every name is 127.0.0.1. */
export function client(settings = {}, surroundings = {}) {
  const downloader = new Downloader(
    { ...DEFAULTS, ...settings },
    { environment: {}, lookup: async () => ['127.0.0.1'], ...surroundings },
  );
  onTestFinished(() => downloader.close());
  const fetch = (url, { method = 'GET', headers = {}, body = null, ...options } = {}) =>
    downloader.fetch({ url, method, headers, body }, { named: true, ...options });
  const text = async (url, options = {}) => Buffer.from((await fetch(url, options)).body).toString();
  const fault = async (url, options = {}) => {
    const error = await fetch(url, options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(DownloadError);
    return { ...error.fault, retryable: error.retryable };
  };
  return { fetch, text, fault, downloader };
}
