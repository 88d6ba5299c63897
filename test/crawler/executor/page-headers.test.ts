import { expect, it } from 'vitest';
import { project, site } from '../../support/crawling.js';

it("joins a response's headers of one name, whatever that is", async () => {
  const host = await site({
    '/': ({ socket }) => void socket.end(`HTTP/1.1 200 OK\r\n__proto__: a\r\n__proto__: b\r\nconstructor: c\r\n\r\n`),
  });
  const parse = (page) => [{ headers: Object.entries(page.headers) }];
  const { items } = await project({ startUrls: [host.origin], parse }).crawl();
  expect(items[0].headers).toEqual([
    ['__proto__', 'a, b'],
    ['constructor', 'c'],
  ]);
});
