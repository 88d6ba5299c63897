import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/index.js';

const STORY = `<p>The town council voted on Tuesday to rebuild the old weir, which the winter floods had all but swept away.</p>
  <p>It was built on 3 May 1871 by Isambard Stone, and engineers say that the work will take two summers.</p>`;

const article = (head, top = '', options = {}) =>
  parse(`${head}<body><article><h1>Weir to be rebuilt</h1>${top}${STORY}</article>`, options).article();
const jsonLd = (value) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;

describe('the title', () => {
  it.each([
    ['<title>Weir to be rebuilt | The Valley Post</title><h1>Weir to be rebuilt</h1>'],
    ['<title>Weir to be rebuilt | The Valley Post</title>'],
    ['<title>Weir to be rebuilt</title>'],
    ['<title>Valley Post</title><h1>Weir to be rebuilt</h1>'],
    ['<title>Home | Valley Post</title><h1>Weir to be rebuilt</h1>'],
    ['<header><h1><a href="/">The Valley Post</a></h1></header><h2>Weir to be rebuilt</h2>'],
    ['<h1>Weir to be\n  <em>rebuilt</em></h1>'],
    ['<title>The Valley Post</title><meta property="og:title" content="Weir to be rebuilt">'],
    [
      '<title>Weir to be rebuilt - The Valley Post</title><header><h1><a href="/">The Valley Post</a></h1></header><h2>Weir to be rebuilt</h2>',
    ],
    ['<title>The Valley Post | Weir to be rebuilt</title><meta property="og:site_name" content="The Valley Post">'],
    [`<title>The Valley Post</title>${jsonLd({ '@type': 'NewsArticle', headline: 'Weir to be rebuilt' })}`],
  ])('comes from %s', (html) => {
    expect(parse(html + STORY).article().title).toBe('Weir to be rebuilt');
  });

  it('keeps a dash that is part of the headline', () => {
    const html = `<title>The weir - a history | The Valley Post</title><h1>The weir - a history</h1>${STORY}`;
    expect(parse(html).article().title).toBe('The weir - a history');
  });
});

describe('the author', () => {
  it.each([
    ['<meta name="author" content="Ann Lee">', ''],
    [jsonLd({ '@type': 'Article', author: { '@type': 'Person', name: 'Ann Lee' } }), ''],
    [
      jsonLd({
        '@graph': [
          { '@type': 'BlogPosting', author: { '@id': '#a' } },
          { '@id': '#a', name: 'Ann Lee' },
        ],
      }),
      '',
    ],
    ['<meta property="article:author" content="https://social.example/ann">', '<p>By Ann Lee</p>'],
    ['', '<p>Posted on March 4, 2025 by Ann Lee</p>'],
    ['', '<p>Written by Ann Lee | 5 min read</p>'],
    ['', '<a rel="author" href="/ann">Ann Lee</a>'],
    ['', '<span class="author">Ann Lee</span>'],
    ['', '<div itemprop="author" itemscope><span itemprop="name">Ann Lee</span></div>'],
  ])('comes from %s%s', (head, top) => {
    expect(article(head, top).author).toBe('Ann Lee');
  });

  it('names every author', () => {
    expect(article(jsonLd({ '@type': 'Article', author: [{ name: 'Ann Lee' }, 'Tom Ray'] })).author).toBe(
      'Ann Lee, Tom Ray',
    );
    expect(article('', '<p>By <a href="/author/a">Ann Lee</a> and <a href="/author/t">Tom Ray</a></p>').author).toBe(
      'Ann Lee and Tom Ray',
    );
  });

  it('is not a name from the story, nor that of a commenter', () => {
    const comment =
      '<div class="comments"><div class="comment"><span class="comment-author">Bob Day</span><p>At last!</p></div></div>';
    expect(parse(`<article><h1>Weir to be rebuilt</h1>${STORY}</article>${comment}`).article().author).toBeNull();
  });
});

describe('the date', () => {
  it.each([
    ['<meta property="article:published_time" content="2025-03-04T23:30:00-05:00">', '', '2025-03-04T23:30:00-05:00'],
    ['<meta property="article:published_time" content="2025-03-04 09:30+0100">', '', '2025-03-04T09:30:00+01:00'],
    [
      jsonLd({ '@type': 'Article', dateModified: '2025-06-01', datePublished: '2025-03-04T08:00:00.000Z' }),
      '',
      '2025-03-04T08:00:00Z',
    ],
    [jsonLd({ '@type': 'Article', datePublished: 'March 4, 2025' }), '', '2025-03-04'],
    ['<meta name="date" content="2025-03-04">', '', '2025-03-04'],
    ['', '<time datetime="2025-03-04">Tuesday</time>', '2025-03-04'],
    ['', '<p>Published 4th March 2025, updated 1 June 2025</p>', '2025-03-04'],
    ['<html lang="en-GB">', '<p class="date">04/03/2025</p>', '2025-03-04'],
    ['<meta property="article:published_time" content="0001-01-01T00:00:00Z">', '<p>March 4, 2025</p>', '2025-03-04'],
    ['', '<p class="date">04/03/2025</p>', null],
    ['<meta property="article:published_time" content="2025-02-30">', '', null],
    ['', '', null],
  ])('of %s%s is %s', (head, top, date) => {
    expect(article(head, top).date).toBe(date);
  });

  it('comes from the URL if the page has none', () => {
    expect(article('', '', { url: 'https://example.com/2025/03/04/weir' }).date).toBe('2025-03-04');
  });
});

describe('the language', () => {
  it.each([
    ['<html lang="pt-br">', 'pt-BR'],
    ['<html lang="zh-hant">', 'zh-Hant'],
    ['<meta http-equiv="Content-Language" content="fr">', 'fr'],
    ['<html lang="{{lang}}"><meta property="og:locale" content="de_AT">', 'de-AT'],
    ['<html lang="en"><main lang="cy">', 'cy'],
    ['', null],
  ])('of %s is %s', (head, language) => {
    expect(article(head).language).toBe(language);
  });
});
