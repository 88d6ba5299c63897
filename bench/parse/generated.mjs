// Pages of any size, in the styles of different years.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pick, productOf, sentence } from '../../build/tools/practice/catalog.js';
import { cardGrid } from '../../build/tools/practice/pages.js';

function fill(size, opening, piece) {
  const parts = [opening];
  for (let length = opening.length, seed = 1; length < size; seed++) {
    parts.push(piece(seed));
    length += parts.at(-1).length;
  }
  return Buffer.from(parts.join(''));
}

const oneOf = (seed, choices) => choices[pick(seed, choices.length)];
const some = (seed, most, piece) =>
  Array.from({ length: 1 + pick(seed, most) }, (_, index) => piece(seed * 17 + index)).join('');

function oldInline(seed) {
  const words = sentence(seed, 1 + pick(seed + 1, 4));
  return oneOf(seed + 2, [
    `<FONT FACE="Arial" SIZE=${1 + pick(seed, 3)}>${words}</FONT>`,
    `<A HREF="page${seed}.html">${words}</A><BR>\r\n`,
    `<B>${words}</B>&nbsp;`,
    `<IMG SRC="dot.gif" WIDTH=${pick(seed, 90)} HEIGHT=1 ALT="">`,
    `<FONT COLOR=#336699><I><A HREF=/${seed}>${words}</A></I></FONT>`,
    `<P>${words}`,
    words,
  ]);
}

function oldTable(seed) {
  const cell = (inner) =>
    `<TD${oneOf(inner, ['', ' VALIGN=top', ' WIDTH="20%" BGCOLOR="#EEEEEE"'])}>${some(inner, 3, oldInline)}${oneOf(inner + 5, ['</TD>', '</TD>\r\n', ''])}`;
  return `<TABLE BORDER=0 CELLPADDING=2>\r\n${some(seed, 8, (row) => `<TR>${some(row, 5, cell)}</TR>\r\n`)}</TABLE>\r\n`;
}

function manualSection(seed) {
  const token = (inner) =>
    `<span class="${oneOf(inner, ['k', 'n', 'op', 'str'])}">${sentence(inner, 1)}</span>${oneOf(inner + 1, ['', ' ', '\n'])}`;
  const entry = (inner) =>
    `<dt><code><a href="#s${inner}">${sentence(inner, 1)}</a></code><dd><p>${sentence(inner, 2 + pick(inner, 9))}\n`;
  const item = (inner) => `<li><a href="/${inner}">${sentence(inner, 2)}</a>${oneOf(inner, ['</li>', '\n'])}`;
  return `<h2 id=s${seed}>${sentence(seed, 3)}</h2>\n<pre>${some(seed, 30, token)}</pre>\n<dl>${some(seed + 1, 6, entry)}</dl><ul>${some(seed + 2, 9, item)}</ul>\n`;
}

export const STYLES = {
  shop: (size) => fill(size, '<!doctype html><title>Shop</title><body>', (seed) => cardGrid([productOf(seed)])),
  tables: (size) => fill(size, '<HTML><HEAD><TITLE>Home</TITLE></HEAD><BODY BGCOLOR=white>', oldTable),
  manual: (size) => fill(size, '<!doctype html><title>Manual</title><body>', manualSection),
};

/** Calls `use` with files, since an outside parser needs them. */
export function withGeneratedFiles(size, use) {
  const folder = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  const files = Object.entries(STYLES).map(([name, generate]) => {
    writeFileSync(join(folder, `${name}.html`), generate(size));
    return join(folder, `${name}.html`);
  });
  try {
    return use(files);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
