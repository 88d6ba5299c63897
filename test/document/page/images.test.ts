import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/index.js';

const url = 'https://shop.example/a/b?x=1';
const imagesIn = (html) => parse(html, { url }).images();

describe('images()', () => {
  it.each([
    ['<img src="p.jpg#zoom">', 'p.jpg'],
    ['<img src="s.jpg" srcset="m.jpg 800w, l.jpg 1600w, s.jpg 400w">', 'l.jpg'],
    ['<img src="s.jpg" srcset="m.jpg 1.5x,l.jpg 2x">', 'l.jpg'],
    ['<img srcset="w_400,h_300/p.jpg 400w, w_800,h_600/p.jpg 800w">', 'w_800,h_600/p.jpg'],
    ['<img src="data:image/gif;base64,R0lG" data-src="p.jpg">', 'p.jpg'],
    ['<img src="grey.gif" data-original="p.jpg" width=1 height=1>', 'p.jpg'],
    ['<img src="grey.gif" data-src="s.jpg" data-srcset="s.jpg 1x, l.jpg 2x">', 'l.jpg'],
    ['<img data-src="s.jpg" srcset="s.jpg 1x, l.jpg 2x">', 'l.jpg'],
    ['<img data-lazy-src="p.jpg" srcset="blank.gif" data-lazy="true">', 'p.jpg'],
    ['<img src="placeholder.png" srcset="p.jpg">', 'p.jpg'],
    ['<picture><source srcset="l.webp 1200w"><source srcset="m.webp 600w"><img src="s.jpg"></picture>', 'l.webp'],
    ['<picture><source srcset="p.webp"><img src="p.jpg"></picture>', 'p.jpg'],
    ['<img src="blank.gif" data-src="p.jpg"><noscript><img src="p.jpg"></noscript>', 'p.jpg'],
  ])('reads %s', (html, name) => expect(imagesIn(html)).toEqual([`https://shop.example/a/${name}`]));

  it('leaves out what is no picture to fetch', () => {
    const html = '<img><img src=""><img src="data:image/png;base64,AA"><img src="t.gif" width="1" height="1">';
    expect(imagesIn(html)).toEqual([]);
  });

  it('reads only what was selected, by the base URL', () => {
    const page = parse('<base href="//cdn.example/"><img src=0><p><img src=1><b><img src=2></b></p>', { url });
    expect(page.css('p, b').images()).toEqual(['https://cdn.example/1', 'https://cdn.example/2']);
    expect(page.css('b img').images()).toEqual(['https://cdn.example/2']);
  });
});

it.each([
  ['../c#top', 'https://shop.example/c#top'],
  ['?y=2', 'https://shop.example/a/b?y=2'],
  ['', url],
  ['mailto:a@shop.example', 'mailto:a@shop.example'],
  ['data:text/plain,a', 'data:text/plain,a'],
  ['http://[bad', 'http://[bad'],
  [null, null],
])('resolves %j', (href, expected) => expect(parse('', { url }).resolve(href)).toBe(expected));

describe('download()', () => {
  const html =
    '<a href="m.pdf#page=2">m</a><a>none</a><img src="blank.gif" data-src="p.jpg"><video src="v.mp4"></video><p>';
  const page = parse(html, { url });

  it('takes a URL or a selection, and gives null for none', () => {
    const targets = ['m.pdf', page.css('a'), page.css('img'), page.css('video'), page.css('a::attr(href)')];
    expect(targets.map((each) => page.download(each).url.slice(23))).toEqual(
      'm.pdf m.pdf p.jpg v.mp4 m.pdf'.split(' '),
    );
    for (const none of [null, undefined, '', ' ', '#', page.css('table'), page.css('a').at(1)])
      expect(page.download(none)).toBeNull();
  });

  it('names each mistake', () => {
    expect(() => page.download(page.get('img'))).toThrow('it is markup');
    expect(() => page.download(page.css('p'))).toThrow("Can't download a <p>");
    expect(() => page.download(page.images())).toThrow('For a list, write');
    expect(() => page.download('m.pdf', { path: 'x' })).toThrow('no option "path"');
    expect(() => page.download('m.pdf').path).toThrow('read its path in a transform');
  });
});

it('gives a parsed page the status and headers of a response', () => {
  const headers = { 'Content-Type': 'text/html; charset=koi8-r', 'X-Robots-Tag': 'nofollow' };
  for (const given of [headers, new Headers(headers)]) {
    const page = parse(Buffer.from('<a href=/x>\xc4\xc1</a>', 'latin1'), { url, status: 404, headers: given });
    expect([page.status, page.headers['x-robots-tag'], page.text()]).toEqual([404, 'nofollow', 'да']);
    expect(page.links({ skipNofollow: true })).toEqual([]);
  }
  expect(() => parse('', { status: '404' })).toThrow('must be an HTTP status');
  expect(() => parse('', { headers: { a: 1 } })).toThrow('header names and strings');
});
