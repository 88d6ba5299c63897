import { stringify } from 'devalue';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/index.js';

const scripts = (...sources: string[]) => sources.map((source) => `<script>${source}</script>`).join('');
const dataOf = (...sources: string[]) => parse(scripts(...sources)).appData();

describe('assignments', () => {
  it.each([
    ['window.__STATE__ = {"a":[1,null]};', { __STATE__: { a: [1, null] } }],
    [
      "var config = {a: 'b', 2: !0, c: void 0, d: -.5, e: `f`, g: [1,,2,],}",
      { config: { a: 'b', 2: true, c: undefined, d: -0.5, e: 'f', g: [1, null, 2] } },
    ],
    [String.raw`window['a-b'] = JSON.parse('{"a":"\\"\u003c\'"}')`, { 'a-b': { a: `"<'` } }],
    ['self.a = JSON.parse(decodeURIComponent("%5B1%5D")), globalThis.b = JSON.parse(atob("WzJd"))', { a: [1], b: [2] }],
    [
      'let a = 1, b = "x" + "y" + a; const c = {a, b, ...{d: 2}, ["e"]: [...[3]]}',
      { a: 1, b: 'xy1', c: { a: 1, b: 'xy1', d: 2, e: [3] } },
    ],
    ['a = window.b = [1] // }\n/* ; */', { a: [1], b: [1] }],
    [
      'window.App = window.App || {}; App.shop = "x"; App.page.data = {a: 1}',
      { App: { shop: 'x', page: { data: { a: 1 } } } },
    ],
    [
      '(window.dataLayer = window.dataLayer || []).push({a: 1}); dataLayer.push({b: 2})',
      { dataLayer: [{ a: 1 }, { b: 2 }] },
    ],
    ['Object.assign(window, {a: Object.freeze({b: 1})})', { a: { b: 1 } }],
    [
      'var a = {d: new Date(0), m: new Map([["k", 1]]), s: new Set([1, 1])}',
      { a: { d: '1970-01-01T00:00:00.000Z', m: { k: 1 }, s: [1] } },
    ],
    ['!function (w) { var t = {a: 1}; w.state = t }(window)', { state: { a: 1 } }],
    ['window.a = Object.assign(window.a || {}, {b: 1})', { a: { b: 1 } }],
    ['var a = $.parseJSON(unescape("%5B1%5D"))', { a: [1] }],
    ['try { window.a = [1] } catch (e) { window.a = [] }', { a: [1] }],
    ['$(function () { var product = {id: 1}, count = 2 })', { product: { id: 1 } }],
    ['<!--\nvar a = [1]\n//-->', { a: [1] }],
    ['import x from "y"; export const a = [1]', { a: [1] }],
  ])('reads %s', (source, data) => {
    expect(dataOf(source)).toStrictEqual(data);
  });

  it.each([
    ['var a = {b: f(), c: 1, d() {}, get e() { return 1 }, g: [x, 2], h: /x/}', { a: { c: 1, g: [null, 2] } }],
    ['var price = 10; price = convert(price); var count = 1; count++; var sum = 1; sum += 2', {}],
    ['var a = {price: window.price || 0, at: new Date(), total: 1 + 2}', { a: {} }],
    ['var a = [1]; if (x) a = [2]; function f() { a = [3] }', { a: [1] }],
    ['if (x) { var plan = [1] } else { var plan = [2] }', {}],
    ['var a = (function () { if (x) return [1]; return [2] })()', {}],
    ['document.title = "x"; el.style.top = 0; var text = "window.a = [1]"', { text: 'window.a = [1]' }],
  ])('leaves out what only running could tell: %s', (source, data) => {
    expect(dataOf(source)).toStrictEqual(data);
  });

  it('lets a later script add to an earlier one, or replace it', () => {
    expect(dataOf('var a = {"b":1}', 'var c = [1]', 'a.d = 2; c = [3]')).toEqual({ a: { b: 1, d: 2 }, c: [3] });
  });

  it("keeps what is around a part that can't be read", () => {
    expect(
      dataOf('var a = [1];\nvar b = {c: ,};\nwindow.d = [2]', '{{ oops', 'var e = JSON.parse("{"), f = 3'),
    ).toEqual({ a: [1], d: [2], f: 3 });
  });

  it('keeps integers beyond 2^53', () => {
    expect(
      dataOf(
        'var a = {"id":7301234567890123457}',
        'var b = {id: -7301234567890123457, n: 5n, e: 1e21}',
        `c = JSON.parse('[7301234567890123457]')`,
      ),
    ).toEqual({
      a: { id: 7301234567890123457n },
      b: { id: -7301234567890123457n, n: 5n, e: 1e21 },
      c: [7301234567890123457n],
    });
  });
});

it('runs nothing, and changes no prototype', () => {
  const data = dataOf(
    'globalThis.ran = (() => { throw process.exit(1) })(); while (true) {}',
    'var a = {__proto__: {x: 1}}; a.constructor.prototype.y = {b: 1}; var c = {}; c.__proto__.z = {b: 1}',
    'window.__proto__ = {"w":1}',
    'Object.assign({}, JSON.parse(\'{"__proto__":{"v":1}}\')); var d = {}.constructor, e = [].push',
  );
  expect(JSON.stringify(data)).toBe('{"a":{"__proto__":{"x":1}},"c":{"__proto__":{"z":{"b":1}}},"__proto__":{"w":1}}');
  expect([data, data.a, data.c].map((one) => Object.getPrototypeOf(one))).toEqual([
    Object.prototype,
    Object.prototype,
    Object.prototype,
  ]);
  expect(Object.keys(Object.prototype)).toEqual([]);
  expect('ran' in globalThis).toBe(false);
});

it('reads JSON elements by id', () => {
  const html = `<script id=__NEXT_DATA__ type=application/json>{"a":1}</script><script id=b type=text/plain>[2]</script>
    <script id=c type=application/json>{</script><script type=application/json>[3]</script>
    <script id=d type=text/template>var x = [4]</script><script id=e>var f = [5]</script>`;
  expect(parse(html).appData()).toEqual({ __NEXT_DATA__: { a: 1 }, b: [2], f: [5] });
  expect(parse('<p>').appData()).toEqual({});
});

it('reads <noscript> as a browser that runs scripts does', () => {
  expect(parse(`<noscript><iframe src=a /></noscript>${scripts('var a = [1]')}`).appData()).toEqual({ a: [1] });
});

describe('Nuxt', () => {
  const payload = (json) => parse(`<script id=__NUXT_DATA__ type=application/json>${json}</script>`).appData();

  it("reads version 2's function", () => {
    const source =
      'window.__NUXT__=(function(a,b,c,d){b.id=a;c[0]=b;return {data:[{one:b,all:c}],error:d}}(7,{},Array(1),null));';
    expect(dataOf(source)).toEqual({ __NUXT__: { data: [{ one: { id: 7 }, all: [{ id: 7 }] }], error: null } });
  });

  it("reads version 3's payload as plain data", () => {
    class Wrapped {
      constructor(readonly inner) {}
    }
    const shared = { id: 5n };
    const value = {
      data: new Wrapped({ a: shared, b: shared }),
      at: new Date(0),
      once: new Set([1]),
      map: new Map([['k', 2]]),
    };
    expect(payload(stringify(value, { ShallowReactive: (one) => one instanceof Wrapped && one.inner }))).toEqual({
      __NUXT_DATA__: { data: { a: shared, b: shared }, at: '1970-01-01T00:00:00.000Z', once: [1], map: { k: 2 } },
    });
    expect(payload('[{"a":1,"b":3,"self":0,"__proto__":2},["EmptyRef",2],"false",["Custom",2]]')).toEqual({
      __NUXT_DATA__: { a: false, b: 'false', self: null },
    });
    expect(payload('[{"a":9}]')).toEqual({});
  });
});

describe("Next.js's App Router", () => {
  const flightOf = (...chunks) =>
    dataOf(
      '(self.__next_f=self.__next_f||[]).push([0])',
      ...chunks.map((chunk) => `self.__next_f.push(${JSON.stringify([1, chunk])})`),
    );

  it('reads rows that are cut anywhere, and text rows by their length in bytes', () => {
    const stream = ':HL["/a.css","style"]\n1:I[7,[],"A"]\n2:T9,é😀\n3:a:{"text":"$2","id":7301234567890123457}\n';
    const flight = { 1: [7, [], 'A'], 2: 'é😀\n3:', a: { text: 'é😀\n3:', id: 7301234567890123457n } };
    for (let cut = 0; cut < stream.length; cut++)
      expect(flightOf(stream.slice(0, cut), stream.slice(cut))).toEqual({ flight });
  });

  it("follows references, and decodes React's special values", () => {
    const { flight } = flightOf(
      '0:["$","$L9",null,{"item":{"price":"$$5","at":"$D2025-03-04T00:00:00.000Z","none":"$undefined","big":"$n12"}}]\n',
      '1:{"same":"$0:props:item","later":"$@2","lost":"$ff","self":"$1","proto":"$0:__proto__"}\n2:"$3"\n3:[4]\n',
    );
    const item = { price: '$5', at: '2025-03-04T00:00:00.000Z', none: undefined, big: 12n };
    expect(flight[0]).toEqual(['$', '$L9', null, { item }]);
    expect(flight[1]).toEqual({ same: item, later: [4], lost: '$ff', self: null, proto: '$0:__proto__' });
  });

  it("keeps the rows around one that can't be read", () => {
    expect(flightOf('1:[1]\n2:{"a\nnonsense\n3:[3]\n4:Tff,cut')).toEqual({ flight: { 1: [1], 3: [3] } });
  });
});

describe('extreme scripts', () => {
  const N = 50_000;
  const doubling = (first, next) =>
    `var v0 = ${first};${Array.from({ length: 60 }, (_, at) => `var v${at + 1} = ${next(`v${at}`)};`).join('')}`;

  it.each([
    ['deep', `var a = ${'[x,'.repeat(N)}${']'.repeat(N)};`],
    ['long', `var a = ${'"x" + '.repeat(N)}"x";`],
    ['broken', 'var a = /*;\n'.repeat(N)],
    ['doubling', doubling('[1]', (name) => `[${name}, ${name}]`)],
    ['joining', doubling('"x"', (name) => `${name} + ${name}`)],
    ['spreading', doubling('[1]', (name) => `[...${name}, ...${name}]`)],
    ['hollow', 'a = Array(99999);'.repeat(5000)],
    ['sparse', 'var a = [], b = Array(4e9); a[4e9] = 1; a.length = 4e9;'],
  ])('keeps the rest beside a %s one', (_, source) => {
    const data = dataOf(source, 'var rest = {a: "b" + "c"}');
    expect(data.rest).toEqual({ a: 'bc' });
    expect(data).not.toHaveProperty('v60');
  });

  it('reads JSON of any depth', () => {
    expect(dataOf(`window.a = ${'['.repeat(N)}${']'.repeat(N)}`).a).toHaveLength(1);
  });
});
