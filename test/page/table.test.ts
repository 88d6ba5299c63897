import { expect, it } from 'vitest';
import { parse } from '../../src/page/page.js';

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
