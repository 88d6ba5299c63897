import { expect, it } from 'vitest';
import { addPasswordField, addSecretValue, maskArguments, maskSecrets } from '../../src/util/masking.js';

it.each([
  ['http://a.test/?api_key=s3cret&page=2', 'http://a.test/?api_key=***&page=2'],
  ['http://a.test/?page=2&API-Key=a/b+c==?d#top', 'http://a.test/?page=2&API-Key=***#top'],
  ['http://a.test/?user%5Bpassword%5D=s3cret.&a=1', 'http://a.test/?user%5Bpassword%5D=***&a=1'],
  ['http://a.test/?password=s3cret.', 'http://a.test/?password=***'],
  ['(see http://a.test/?password=s3cret).', '(see http://a.test/?password=***).'],
  ['http://a.test/#access_token=s3cret&type=x', 'http://a.test/#access_token=***&type=x'],
  ['http://a.test/p;jsessionid=5F1C?id=7', 'http://a.test/p;jsessionid=***?id=7'],
  ['http://a.test/?sid=0123456789abcdef0123', 'http://a.test/?sid=***'],
  ['/login?next=/api?token=s3cret&a=1', '/login?next=/api?token=***&a=1'],
  ['/login?next=%2Fapi%3Ftoken%3Ds3cret%26a%3D1&b=2', '/login?next=%2Fapi%3Ftoken%3D***%26a%3D1&b=2'],
  ['/a?b=%2F%3Fc%3D%252F%253Ftoken%253Ds3cret%26d', '/a?b=%2F%3Fc%3D%252F%253Ftoken%253D***%26d'],
  ['/a?token=s3%26cret&b=1', '/a?token=***&b=1'],
  ['<a href="/a?b=1&amp;token=s3/cret">', '<a href="/a?b=1&amp;token=***">'],
  ['Gave up on http://me:pw@a.test/?key=s3cret: HTTP 404', 'Gave up on http://a.test/?key=***: HTTP 404'],
  ["weir why p 'http://a.test/?sig=s3cret'", "weir why p 'http://a.test/?sig=***'"],
])('masks %s', (text, masked) => {
  expect([maskSecrets(text), maskSecrets(masked)]).toEqual([masked, masked]);
});

it.each([
  'http://a.test/?q=token&keyword=key&author=ada&pageToken=abc&sid=42&token=',
  'http://a.test/password/reset?100%=%zz',
])('leaves %s as it is', (text) => {
  expect(maskSecrets(text)).toBe(text);
});

it("masks a form's password at any URL and in any spelling, and no other value of that name", () => {
  addPasswordField('p=caf%C3%A9+au%26lait.');
  expect(maskSecrets('/in?p=caf%c3%a9%20au%26lait.&u=ada /list?p=2 /?to=%2F%3Fp%3Dcaf%25C3%25A9%2Bau%2526lait.')).toBe(
    '/in?p=***&u=ada /list?p=2 /?to=%2F%3Fp%3D***.',
  );
});

it('masks a secret argument under any name and in a path, unless it could be an ordinary word', () => {
  for (const value of ['k3y/with+signs=', 'a1b2c3d4e5', 'demo']) addSecretValue(value);
  expect(maskSecrets('/v1/a1b2c3d4e5/items?t=k3y%2Fwith%2Bsigns%3D&user=demo')).toBe('/v1/***/items?t=***&user=demo');
});

it('masks arguments by their names and by what they hold', () => {
  const args = { key: 'a', url: 'http://a.test/?token=b', q: 'shoes', h: 'Authorization: c', j: '{"apiKey":"d"}' };
  expect(maskArguments(args)).toEqual({ key: '***', url: 'http://a.test/?token=***', q: 'shoes', h: '***', j: '***' });
});

it('gets through a URL of a megabyte whose values never end', () => {
  const url = `http://a.test/${'?a=%3Fb%3D'.repeat(10_000)}${'x'.repeat(900_000)}`;
  expect(maskSecrets(`${url}&token=s3cret`)).toBe(`${url}&token=***`);
});
