import { expect, it } from 'vitest';
import { resolveSettings } from '../../../src/crawler/spider/settings.js';
import { decodeOptionsFor } from '../../../src/document/encoding/settings.js';

const settingsOf = (values) => resolveSettings([{ origin: '-s', values }]);
const BY_HOST = {
  'A.example': 'gbk',
  'a.example:8080': 'big5',
  '*.b.example': 'sjis',
  'bücher.example': 'latin-1',
  '*': 'koi8-r',
};

it.each([
  BY_HOST,
  JSON.stringify(BY_HOST),
  Object.entries(BY_HOST)
    .map((pair) => pair.join('='))
    .join(', '),
])('picks the most exact host of %j', (encoding) => {
  const settings = settingsOf({ encoding });
  const hosts = [
    'a.example',
    'a.example:8080',
    'a.example:81',
    'b.example',
    'x.y.b.example',
    'bücher.example',
    'constructor',
  ];
  expect(hosts.map((host) => decodeOptionsFor(settings, `http://${host}/`).encoding)).toEqual([
    'gbk',
    'big5',
    'gbk',
    'shift_jis',
    'shift_jis',
    'windows-1252',
    'koi8-r',
  ]);
});

it.each(['klingon', 'a.example=klingon', 'http://a.example/=gbk', '{', ['gbk'], 5])(
  'refuses the override %j',
  (encoding) => {
    expect(() => settingsOf({ encoding })).toThrow(/encoding in -s must be/);
  },
);
