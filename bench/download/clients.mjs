// Each client is a function from a URL to the bytes of its body, decompressed.
import http from 'node:http';
import { gunzipSync } from 'node:zlib';
import { Agent, request } from 'undici';
import { Downloader } from '../../build/crawler/downloader/downloader.js';
import { DOWNLOAD_RULES } from '../../build/crawler/downloader/settings.js';

const decoded = (body, headers) => (headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body);

export function weirClient() {
  const defaults = Object.fromEntries(Object.entries(DOWNLOAD_RULES).map(([name, rule]) => [name, rule.fallback]));
  const downloader = new Downloader({ ...defaults, proxy: 'off' });
  const options = { named: true, signal: new AbortController().signal, onSent: () => {} };
  return async (url) => (await downloader.fetch({ url, method: 'GET', headers: {}, body: null }, options)).body;
}

export function undiciClient() {
  const dispatcher = new Agent();
  return async (url) => {
    const { body, headers } = await request(url, { dispatcher });
    return decoded(await body.bytes(), headers);
  };
}

export function nodeClient() {
  const agent = new http.Agent({ keepAlive: true });
  return (url) =>
    new Promise((resolve, reject) => {
      const gather = (response) => {
        const pieces = [];
        response.on('data', (piece) => pieces.push(piece));
        response.on('end', () => resolve(decoded(Buffer.concat(pieces), response.headers)));
      };
      http.get(url, { agent }, gather).on('error', reject);
    });
}
