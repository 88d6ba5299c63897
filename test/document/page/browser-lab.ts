import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll } from 'vitest';
import { launchChromium } from '../../support/chromium.js';

const PAGE_PATH = '/shop/page.html?old=1';

/** Chromium and a loopback server for one suite. The server gives one page at a time, and records the next request. */
export function useBrowserLab() {
  const lab = { origin: '', url: '', open };
  let served, record, browser, tab;
  const server = createServer(async (request, response) => {
    if (request.url === '/lab' || request.url === '/favicon.ico') return response.end('<!doctype html><body>');
    if (served !== undefined) {
      const { bytes, contentType } = served;
      served = undefined;
      // The policy keeps a page from loading or running anything.
      const headers = { 'content-type': contentType, 'content-security-policy': "default-src 'none'" };
      return response.writeHead(200, { ...headers, 'cache-control': 'no-store' }).end(bytes);
    }
    const { method, url, headers } = request;
    record({ method, url: lab.origin + url, headers, body: await buffer(request) });
    return response.writeHead(204, { 'cache-control': 'no-store' }).end();
  });

  /** Loads the page, and calls `act` in the browser with its document. */
  async function open(bytes, contentType, act, argument?) {
    served = { bytes, contentType };
    const request = new Promise((resolve) => (record = resolve));
    const result = await tab.evaluate(`(async () => {
      const frame = Object.assign(document.createElement('iframe'), { src: ${JSON.stringify(PAGE_PATH)}, hidden: true });
      await new Promise((resolve) => document.body.replaceChildren(Object.assign(frame, { onload: resolve })));
      return (${act})(frame.contentDocument, ${JSON.stringify(argument)});
    })()`);
    return { result, request };
  }

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    lab.origin = `http://127.0.0.1:${server.address().port}`;
    lab.url = lab.origin + PAGE_PATH;
    browser = await launchChromium();
    tab = await browser.newPage();
    await tab.goto(`${lab.origin}/lab`);
  });
  afterAll(async () => {
    await browser?.close();
    server.close().closeAllConnections();
  });
  return lab;
}

/** The same bytes in any ASCII-based encoding. */
export function asAscii(html: string) {
  return Buffer.from(html.replaceAll(/[^\0-\x7f]/gu, (char) => `&#${char.codePointAt(0)};`));
}
