import { expect, it } from 'vitest';
import { Memory } from '../../../src/document/html/kernel/layout.js';
import { parse } from '../../../src/document/page/page.js';
import { faultIn } from '../../fuzz/check.mjs';
import { WINDOW } from '../../fuzz/generate.mjs';

const faultsIn = (pages: string[]) =>
  pages.filter((html) => faultIn({ bytes: Buffer.from(html) }) !== undefined).map((html) => html.slice(-120));

const EVERY_STATE =
  '<p id=a ID="b" c=\'d\' e = f/><br/>x&amp;\r\n\0<é é=é></P ><!--a--b--!><!x><?y></ z><!doctype a public "b" \'c\'>' +
  '<svg><![CDATA[a]]></svg><title>a</title><style>a<b</style ><script><!--<script></script>--></script>';

it('agrees wherever the input ends', () => {
  expect(faultsIn(Array.from(EVERY_STATE, (_, length) => `<body>${EVERY_STATE.slice(0, length)}`))).toEqual([]);
});

it('agrees wherever a window ends', () => {
  const pages = Array.from(EVERY_STATE, (_, offset) => `<body>${' '.repeat(WINDOW - offset - 10)}<br>${EVERY_STATE}`);
  expect(faultsIn(pages)).toEqual([]);
});

it('agrees on more names than the kernel can cache', () => {
  const tags = Array.from(
    { length: 6000 },
    (_, index) => `<t${index} a${index} a${index % 4100}=x data-name-${index % 7}></T${index}>`,
  );
  expect(faultsIn([`<body>${tags.join('')}`])).toEqual([]);
});

it("agrees on a page that outgrows the kernel's arrays, at either one first", () => {
  for (const attributes of ['', ' a b c d e f']) {
    const row = `<tr${attributes}><td><a href=x>1</a><pre>2</pre><svg><g/></svg><script>3<4</script>`;
    const html = `<!doctype html><body><table>${row.repeat(Memory.NodeCapacity / 6)}`;
    expect(faultIn({ bytes: Buffer.from(html) })).toBeUndefined();
  }
});

it('gives a name one id, whether the kernel or the tokenizer meets it first, and in whatever case', () => {
  const [ordinary, unusual] = ['<X-y Data-z=1></x-Y><x-y data-Z=2></X-Y>', '<x-Y DATA-z=3 data-z=4></X-y>'];
  for (const html of [ordinary + unusual, unusual + ordinary, ordinary + ordinary]) {
    const page = parse(`<body>${html}`);
    expect(page.css('body > x-y[data-z]').length).toBe(html.match(/<x-y/gi).length);
  }
});

it('keeps a paragraph open at a tag that is ignored', () => {
  expect(faultsIn(['x<form><p><form>y', 'x<select><option><p></option>y'])).toEqual([]);
});
