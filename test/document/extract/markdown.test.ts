import { describe, expect, it } from 'vitest';
import { PageLimitError, parse, QueryError } from '../../../src/index.js';
import { RENDERERS } from './renderers.js';

const url = 'https://example.com/docs/page.html';
const markdownOf = (html: string, options?) => parse(html, { url }).markdown(options);

describe('blocks', () => {
  it.each([
    ['<title>T</title><h1>One</h1><p>a\n  b</p><h6>Six</h6>c', '# One\n\na b\n\n###### Six\n\nc'],
    ['<h2>a<br>b<div>c</div></h2><h3> </h3>', '## a b c'],
    ['<h2>C #</h2><h2>C#</h2>', '## C \\#\n\n## C#'],
    ['<h2>Install<a href="#install">¶</a></h2>', '## Install'],
    ['<h2>Install <a href="page.html#install"><span>#</span></a></h2>', '## Install'],
    ['a  b\r\nc\u2028d <i>&#32;e&nbsp;</i>f\u00a0g</x>  h', 'a b c d *e* f\u00a0g h'],
    ['a<br>b<br><br>c<br>', 'a  \nb\n\nc'],
    ['a<hr>b<ul><li><hr></ul>', 'a\n\n---\n\nb\n\n- ***'],
    ['<blockquote><p>a<blockquote>b</blockquote><p>c</blockquote><blockquote>d', '> a\n>\n> > b\n>\n> c\n\n> d'],
    ['<dl><dt>a<dd>b</dl><details><summary>c</summary>d</details>', 'a\n\nb\n\nc\n\nd'],
    ['<script>x</script><style>y</style><template>z</template><!--c--><svg><title>t</title></svg>a', 'a'],
    ['<p>&nbsp;</p><ul><li></ul><blockquote> </blockquote><table><tr><td><td></table>', ''],
  ])('%s', (html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
  });
});

describe('lists', () => {
  it.each([
    ['<ul><li>a<ul><li>b<ol><li>c<li>d</ol></ul><li>e</ul>', '- a\n  - b\n    1. c\n    2. d\n- e'],
    ['<ol start=9><li>a<li><p>b<p>c</ol>', '9. a\n10. b\n\n    c'],
    ['<ul><li>a<ol start=3><li>b</ol>c</ul>', '- a\n\n  3. b\n\n  c'],
    ['<ul><li>a</li><ul><li>b</li></ul><li>c</ul>', '- a\n  - b\n- c'],
    ['<ol><li>a</ol><ol><li>b</ol><ul><li>c</ul><ul><li>d</ul>', '1. a\n\n1) b\n\n- c\n\n+ d'],
    ['<ol><li>a<li value=7>b<li>c</ol>', '1. a\n7) b\n8) c'],
    ['<ol reversed><li>a<li>b</ol>', '2. a\n1) b'],
    ['<ul><li><pre>a\n\n b</pre><blockquote>c</blockquote></ul>', '- ```\n  a\n\n   b\n  ```\n\n  > c'],
  ])('%s', (html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
  });
});

describe('code', () => {
  it.each([
    ['<pre><code class="language-c++">if (a) {\n\tb;\n}\n</code></pre>', '```c++\nif (a) {\n\tb;\n}\n```'],
    ['<div class="highlight-python notranslate"><div class=highlight><pre>a</pre>', '```python\na\n```'],
    ['<div class="highlight highlight-source-js"><pre>a</pre>', '```js\na\n```'],
    ['<pre data-language=sh>a</pre><pre class="brush: php;">b</pre>', '```sh\na\n```\n\n```php\nb\n```'],
    ['<section class="lang-en"><pre>a</pre>', '```\na\n```'],
    ['<pre>```\na\n````</pre>', '`````\n```\na\n````\n`````'],
    ['<pre><div>a</div><div><br></div><div>  b</div><button>Copy</button></pre>', '```\na\n\n  b\n```'],
    ['<pre><span class=linenos>1</span>a<br><span class=linenos>2</span>b</pre>', '```\na\nb\n```'],
    ['<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>', '```\na\nb\n```'],
    ['<pre><b class="code-line line-number">a\n</b><b class="code-line line-number">1\n</b></pre>', '```\na\n1\n```'],
    ['<pre><div class=has-gutter><i class=ln>1</i>a</div></pre>', '```\na\n```'],
    ['<pre><i class=line>a</i><i class=line></i><i class=line>b</i>\n<i class=line>c</i></pre>', '```\na\n\nb\nc\n```'],
    ['<pre><div><div>a</div></div><div><div>\n</div></div><div>b</div></pre>', '```\na\n\nb\n```'],
    ['<pre lang=ruby>a</pre><pre lang=en>b</pre>', '```ruby\na\n```\n\n```\nb\n```'],
    ['<pre><code class="python hljs">a</code></pre>', '```python\na\n```'],
    ['<code class=language-js>a\n  b</code>', '```js\na\n  b\n```'],
    ['<code>a *b* &lt;c></code> <code>`</code> <kbd>x</kbd><kbd>y</kbd>', '`a *b* <c>` `` ` `` `xy`'],
    ['<code><a href=/a>A</a>.<b>b</b> c</code>', '[`A`](https://example.com/a)`.b c`'],
  ])('%s', (html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
  });
});

describe('emphasis', () => {
  it.each([
    ['<b> a </b>b <i>c</i> <del>d</del>', '**a** b *c* ~~d~~'],
    ['<b>a</b><b>b</b><b><b>c</b></b><i> </i>', '**abc**'],
    ['<b>Note:</b>this <b>「重要」</b>です', '**Note**:this **「重要**」です'],
    ['<b><p>a<p>b</b>', '**a**\n\n**b**'],
    ['a<b>€</b>b', 'a€b'],
    ['10<sup>2</sup> H<sub>2</sub>O 1<sup>st</sup>', '10<sup>2</sup> H2O 1st'],
  ])('%s', (html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
  });
});

describe('links and images', () => {
  it.each([
    ['<a href="../a b#c">x</a>', '[x](https://example.com/a%20b#c)'],
    ['<base href=/v2/><a href=a>x</a>', '[x](https://example.com/v2/a)'],
    ['<a href="/a_(b)">x</a> <a href="/a)">y</a>', '[x](https://example.com/a_(b)) [y](https://example.com/a\\))'],
    ['<a href=" JavaScript:go()">x</a> <a href="data:text/html,a">y</a> <a name=z>z</a> <a href=/></a>', 'x y z'],
    ['Wow!<a href="mailto:a@example.com">x</a>', 'Wow\\![x](mailto:a@example.com)'],
    ['<a href=/a><h2>T</h2><p>b</a>', '## [T](https://example.com/a)\n\n[b](https://example.com/a)'],
    [
      '<a href=/a><img src=i.png alt="a [b]"></a>',
      '[![a \\[b\\]](https://example.com/docs/i.png)](https://example.com/a)',
    ],
    ['<img src="data:image/gif;base64,R0" data-src=/a.png>', '![](https://example.com/a.png)'],
    [
      '<img src=/blank.gif data-lazy-src=/a.png><noscript><img src=/a.png></noscript>',
      '![](https://example.com/a.png)',
    ],
    ['<img srcset="/w_1,h_1/s.png 300w,/w_9,h_9/l.png 900w, /m.png 600w">', '![](https://example.com/w_9,h_9/l.png)'],
    ['<img src="data:,x" nitro-lazy-src=/a.png>', '![](https://example.com/a.png)'],
    ['<img src=/blank.gif data-lazyload=/a.png>', '![](https://example.com/a.png)'],
    ['<img src=/a.png data-hover-src=/b.png data-src="/a_{width}.png">', '![](https://example.com/a.png)'],
    ['<picture><source srcset="/a.webp"><img></picture>', '![](https://example.com/a.webp)'],
    ['<picture><source srcset="/a.webp"><img><img>', '![](https://example.com/a.webp)'],
    ['<img src=/t.gif width=1 height=1><img src="data:image/png;base64,AA"><img data-bind-src=state.image>', ''],
  ])('%s', (html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
  });

  it('leaves links relative on a page with no URL', () => {
    expect(parse('<a href="a b">x</a> <a href="java\nscript:x">y</a>').markdown()).toBe('[x](a%20b) y');
  });

  it("keeps the page's base under `only`", () => {
    const page = parse('<base href=/v2/><p><a href=a>x</a>', { url, only: 'p' });
    expect(page.css('a').markdown()).toBe('[x](https://example.com/v2/a)');
  });
});

describe('tables', () => {
  it.each([
    [
      '<table><caption>C</caption><tr><th>a<th align=right>b<tr><td>x|y<td><code>|</code><br>z</table>',
      'C\n\n| a | b |\n| --- | ---: |\n| x\\|y | `\\|` z |',
    ],
    ['<table><tr><td>a<td>b</table>', '| | |\n| --- | --- |\n| a | b |'],
    ['<table><tr><td><b>a</b><td><b>b</b><tr><td>1<td>2</table>', '| **a** | **b** |\n| --- | --- |\n| 1 | 2 |'],
    [
      '<table><tr><th>a<th>b<th>c<tr><td rowspan=2>1<td colspan=2>2<tr><td>3<td>4</table>',
      '| a | b | c |\n| --- | --- | --- |\n| 1 | 2 | |\n| | 3 | 4 |',
    ],
    ['<table><tr><th>a<th>b<tr><td hidden>0<td>1<td>2</table>', '| a | b |\n| --- | --- |\n| 1 | 2 |'],
    ['<table><tr><td><h1>T</h1><p>a<td><table><tr><th>b<tr><td>c</table></table>', '# T\n\na\n\n| b |\n| --- |\n| c |'],
  ])('%s', (html, markdown) => {
    expect(markdownOf(html)).toBe(markdown);
  });
});

describe.each(Object.entries(RENDERERS))('text, rendered by %s', (_, render) => {
  // prettier-ignore
  it.each([
    '1. not a list', '2) nor this', '*a*', '_a_ __b__ a_b_c', '<script>alert(1)</script>', '&amp; &#35; &copy;', '# a', '> a',
    '- a', '+ a', '---', '===', '~~a~~', '```', '~~~', '[a](b)', '![a](b)', '[a]: b', '<a@b.c>', '<!-- a -->', 'a\\', '\\*',
  ])('keeps %s', (text) => {
    const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    for (const html of [`<p>${escaped}`, `<p>x<br>${escaped}<br>${escaped}`, `<li>${escaped}`, `<h1>${escaped}`]) {
      const rendered = parse(render(markdownOf(html)));
      expect(rendered.text()).toBe(parse(html).text());
      expect(rendered.css('body :not(p, br, ul, li, h1)').length).toBe(0);
    }
  });

  it('keeps what is markup only once its nodes are joined', () => {
    expect(parse(render(markdownOf('1<span>.</span> &amp;<span>lt</span>; &lt;<i></i>b>'))).get('p')).toBe(
      '<p>1. &amp;lt; &lt;b&gt;</p>',
    );
  });
});

it('escapes only what would be markup', () => {
  const text = 'snake_case, AT&T, a < b > c, C:\\Users, #1, -5 and 3.14!';
  expect(markdownOf(text.replace('<', '&lt;'))).toBe(text);
});

describe('selections', () => {
  const page = parse('<nav>n</nav><main><h1>T</h1>a<p class=ad>x</p>b<ol><li>1<li class=ad>x<li>2</ol></main>', {
    url,
  });

  it('converts one element, or each of a list once', () => {
    expect(page.find('h1').markdown()).toBe('# T');
    expect(page.css('nav, ol, li').markdown()).toBe('n\n\n1. 1\n2. x\n3. 2');
    expect(page.css('li').markdown()).toBe('1. 1\n2. x\n3. 2');
    expect(page.css('video').markdown()).toBe('');
    expect(parse('<pre><code class=lang-js>a\n b</code></pre>').css('code').markdown()).toBe('```js\na\n b\n```');
  });

  it('escapes texts, attributes and scalars', () => {
    expect(parse('<p title="*a*"># b').css('p::attr(title), p::text').markdown()).toBe('\\*a\\*\n\n\\# b');
    expect(page.xpath('concat("- ", "a")').markdown()).toBe('\\- a');
  });

  it('leaves out what `exclude` selects', () => {
    expect(page.markdown({ exclude: 'nav, .ad' })).toBe('# T\n\na\n\nb\n\n1. 1\n2. 2');
    expect(page.css('main').markdown({ exclude: ['h1', 'ol', 'body .ad'] })).toBe('a\n\nb');
    expect(page.css('li').markdown({ exclude: '.ad' })).toBe('1. 1\n2. 2');
    expect(
      markdownOf('<table><tr><th>a<th class=x>b<th>c<tr class=x><td>0<tr><td>1<td class=x>2<td>3', { exclude: '.x' }),
    ).toBe('| a | c |\n| --- | --- |\n| 1 | 3 |');
    expect(markdownOf('<pre><span class=prompt>$ </span>ls</pre>', { exclude: '.prompt' })).toBe('```\nls\n```');
  });

  it('says what is wrong with its arguments', () => {
    expect(() => page.markdown('main')).toThrow('Write css(query).markdown()');
    expect(() => page.markdown({ exlude: 'a' })).toThrow('Did you mean "exclude"?');
    expect(() => page.markdown({ exclude: 'a::text' })).toThrow(QueryError);
  });

  it('keeps the fields of an XML document apart', () => {
    expect(parse('<?xml version="1.0"?><r><a>1</a><b>*2*</b></r>').markdown()).toBe('1\n\n\\*2\\*');
  });
});

// Recursion would overflow the stack at this size, and a quadratic step would not finish.
describe('extreme pages', () => {
  const N = 20_000;

  // prettier-ignore
  it.each([
    '<div>', '<blockquote>', '<ul><li>', '<ol reversed><li>', '<b><i>', '<table><tr><td>', '<table><tr><td class=gutter>',
    '<pre>', '<h1><span>', '<code class=language-a>', '<sup>', '<span><img src=a>', '<table><caption>', '<b>.</b>',
  ])('converts %s, repeated', (open) => {
    const markdown = markdownOf(`${open}x`.repeat(N));
    expect(markdown.replaceAll('example', '').match(/x/g)).toHaveLength(N);
    expect(markdown.length).toBeLessThan(N * 400);
  });

  it('does not fill up a wide table of short rows', () => {
    expect(markdownOf(`<table><tr>${'<th>a'.repeat(N)}${'<tr><td>b'.repeat(N)}`).length).toBeLessThan(N * 20);
  });

  it('refuses to repeat a huge URL in every paragraph', () => {
    expect(() => markdownOf(`<a href=/${'a'.repeat(N)}>${'<p>x'.repeat(N)}`)).toThrow(PageLimitError);
  });
});
