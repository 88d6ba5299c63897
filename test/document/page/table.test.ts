import { expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';

const rowsOf = (rows, options?) => parse(`<table>${rows}</table>`).table(options);

it.each([
  ['a row of <th>', '<tr><th>Name<th> Unit<br>price <tr><td><b>Tea</b><td>2', [{ Name: 'Tea', 'Unit price': '2' }]],
  [
    'a <thead> of <td>, and a footer written early',
    '<thead><tr><td>N<tfoot><tr><td>Sum<tbody><tr><td>1',
    [{ N: '1' }, { N: 'Sum' }],
  ],
  [
    'spans in the body',
    '<tr><th>A<th>B<th>C<tr><td rowspan=2>1<td colspan=2>2<tr><td>3<td rowspan=9>4<tr><td>5',
    [
      { A: '1', B: '2', C: '2' },
      { A: '1', B: '3', C: '4' },
      { A: '5', B: '', C: '4' },
    ],
  ],
  [
    'spans in the header',
    '<tr><th colspan=3>Stock<tr><th rowspan=2>Name<th colspan=2>Price<tr><th>Net<th>Gross<tr><td>Tea<td>1<td>2',
    [{ Name: 'Tea', 'Price Net': '1', 'Price Gross': '2' }],
  ],
  [
    'rowspan=0, which ends with its group',
    '<thead><tr><th>A<th>B<tbody><tr><td rowspan=0>1<td>2<tr><td>3<tbody><tr><td>4<td>5',
    [
      { A: '1', B: '2' },
      { A: '1', B: '3' },
      { A: '4', B: '5' },
    ],
  ],
  [
    'spans that make no sense',
    '<tr><th>A<th>B<tr><td colspan=0 rowspan=-2>1<td colspan=x>2<tr><td colspan=" 100%">3',
    [
      { A: '1', B: '2' },
      { A: '3', B: '3' },
    ],
  ],
  ['an empty corner', '<tr><td><th>2024<tr><th>Tea<td>5', [{ 'column 1': 'Tea', 2024: '5' }]],
  [
    'repeated and missing headers',
    '<tr><th>A<th>A<th>A 2<tr><td>1<td>2<td>3<td>4',
    [{ A: '1', 'A 3': '2', 'A 2': '3', 'column 4': '4' }],
  ],
  [
    'no header',
    '<tr><th>Price<td>2<tr><tr><th>Size<td>&nbsp;',
    [
      { 'column 1': 'Price', 'column 2': '2' },
      { 'column 1': 'Size', 'column 2': '' },
    ],
  ],
  [
    'a heading below the header',
    '<tr><th>A<th>B<tr><th colspan=2>Fruit<tr><td>1<td>2',
    [
      { A: 'Fruit', B: 'Fruit' },
      { A: '1', B: '2' },
    ],
  ],
  ['a table in a cell', '<caption>C</caption><tr><th>A<tr><td><table><tr><td>1<td>2</table>', [{ A: '1 2' }]],
  ['no rows', '', []],
])('reads a table with %s', (_, rows, want) => {
  expect(rowsOf(rows)).toEqual(want);
});

it.each([
  [
    'hidden text',
    '<tr><td><span style="display:none">0042</span>1<td>2<b hidden>x</b><i style="visibility:hidden">0</i>',
  ],
  [
    'a hidden cell',
    '<tr><td style="color:red; DISPLAY : None !important; display: block">9<td>1<td hidden colspan=2>9<td>2',
  ],
  [
    'hidden rows',
    '<tr hidden><td>9<tr style="visibility:collapse"><td>9<tr><td>1<td>2<tbody style=display:none><tr><td>9',
  ],
  [
    'what only seems hidden',
    '<tr><td hidden style="display:none;display:table-cell">1<td aria-hidden=true style="--display:none;/*;display:none;*/"><p hidden=until-found>2',
  ],
  ['an icon', '<tr><td><svg><title>Up</title><desc>An arrow</desc></svg>1<td>2'],
])('reads what a browser shows of %s', (_, rows) => {
  expect(rowsOf(`<tr><th>A<th hidden>Id<th>B${rows}`)).toEqual([{ A: '1', B: '2' }]);
});

it('keeps the place of an invisible cell, the names of a hidden header, and a table that is hidden whole', () => {
  const rows = '<thead hidden><tr><th>A<th>B<tbody><tr><td style="visibility:hidden">1<td>2';
  expect(parse(`<div hidden><table hidden>${rows}`).table()).toEqual([{ A: '', B: '2' }]);
  expect(rowsOf(`${rows}<tr hidden><td>3`, { includeHidden: true })).toEqual([
    { A: '1', B: '2' },
    { A: '3', B: '' },
  ]);
});

it.each([
  '<tr><td colspan=3>Prices',
  '<tr><th>Prices',
  '<tr><th colspan=2>Prices',
  '<tr><th>Prices<th><th>',
  '<tr><td><td>Prices<td>',
  '<tr><td colspan=2>Prices<td>2026-01-01',
  '<tr><th colspan=3>Prices<tr><td colspan=3>In euros<tr><td><td><td>',
  '<thead><tr><th colspan=3>Prices<tbody>',
  '<thead><tr><td colspan=3>Prices<tr><td colspan=3>In euros',
])('finds the header below %s', (title) => {
  const rows = `${title}<tr><th>A<th>B<th>C<tbody><tr><td>1<td>2<td>3`;
  for (const headerRows of [undefined, title.split('<tr>').length])
    expect(rowsOf(rows, { headerRows })).toEqual([{ A: '1', B: '2', C: '3' }]);
});

it.each([
  [
    'a group of columns',
    '<tr><th><th colspan=2>P<tr><th>A<th>B<th>C<tr><td>1<td>2<td>3',
    [{ A: '1', 'P B': '2', 'P C': '3' }],
  ],
  [
    'a header above filters',
    '<thead><tr><th>A<th><tr><td><input><td><tbody><tr><td>1<td>2',
    [{ A: '1', 'column 2': '2' }],
  ],
  [
    'data above totals',
    '<tr><td>1<td><tr><th>Sum<th>1',
    [
      { 'column 1': '1', 'column 2': '' },
      { 'column 1': 'Sum', 'column 2': '1' },
    ],
  ],
])('does not take %s for a title', (_, rows, want) => {
  expect(rowsOf(rows)).toEqual(want);
});

it('takes the number of header rows when told', () => {
  expect(rowsOf('<tr><td>A<tr><td>1', { headerRows: 1 })).toEqual([{ A: '1' }]);
  expect(rowsOf('<tr><th>A', { headerRows: 0 })).toEqual([{ 'column 1': 'A' }]);
  expect(() => rowsOf('', { headerRows: -1 })).toThrow('a whole number');
});

it('keeps a header called __proto__ as data', () => {
  expect(Object.entries(rowsOf('<tr><th>__proto__<tr><td>1')[0])).toEqual([['__proto__', '1']]);
});

it('finds the table from a page, a list or a selection, or says that there is none', () => {
  const page = parse('<table><tr><th>A<tr><td>1</table><div><table id=b><tr><th>B<tr><td>2</table></div><p>');
  expect([page.table('#b'), page.css('div').table(), page.css('table').at(1).table()].flat()).toEqual([
    { B: '2' },
    { B: '2' },
    { B: '2' },
  ]);
  expect(() => page.table('p')).toThrow('There is no <table> in "p".');
});

it("leaves an icon's title out of text(), unless it is selected", () => {
  const page = parse('<p>4<svg><title>Star</title><desc>Gold</desc></svg>.5 <svg><text>new</text></svg>');
  expect([page.css('p').text(), page.css('svg title').text()]).toEqual(['4.5 new', 'Star']);
});
