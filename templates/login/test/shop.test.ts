import { readFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { parse, runCallback } from 'weir-crawler';
import Shop from '../spiders/shop.ts';

/** A page from test/pages, as if it had come from `url`. */
function savedPage(file: string, url: string) {
  return parse(readFileSync(new URL(`pages/${file}`, import.meta.url)), { url });
}

it('submits the form with its hidden token', async () => {
  vi.stubEnv('LOGIN_USERNAME', 'reader');
  vi.stubEnv('LOGIN_PASSWORD', 'secret');
  const { requests } = await runCallback(new Shop(), 'parse', savedPage('login.html', 'http://127.0.0.1:8123/login'));
  expect(requests).toMatchObject([
    { method: 'POST', body: 'token=practice-token&username=reader&password=secret', callback: 'account' },
  ]);
});

it('reads the orders', async () => {
  const page = savedPage('account.html', 'http://127.0.0.1:8123/account');
  const { items } = await runCallback(new Shop(), 'account', page);
  expect(items).toEqual([{ order: '1001', product: 'Copper ladle no. 1', total: '$24.50' }]);
});

it('fails when it gets the form again', async () => {
  const page = savedPage('login.html', 'http://127.0.0.1:8123/login');
  await expect(runCallback(new Shop(), 'account', page)).rejects.toThrow('The login was refused');
});
