/** Lays out a table's cells as in HTML's "forming a table". */
import { PageLimitError } from '../../util/errors.js';
import { formatCount } from '../../util/printable.js';
import { CELLS, ROW_GROUPS } from '../html/element-sets.js';
import { Name } from '../tree/known-names.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { childElements } from './elements.js';
import { isInvisible, isUndisplayed } from './hidden.js';
import { looseText, readableText, tidy } from './readable-text.js';

const MAX_COLSPAN = 1000;
/** Spans and ragged rows can make a grid far larger than its markup. */
const SPARE_SLOTS = 5_000_000;

export interface Cell {
  readonly node: NodeId;
  readonly text: string;
  readonly isHeader: boolean;
  /** It covers the columns from `left` up to `right`, and the rows from `top` up to `bottom`. */
  readonly left: number;
  readonly right: number;
  readonly top: number;
  readonly bottom: number;
}

export interface Row {
  /** From left to right, with those that reach down from above. */
  readonly cells: readonly Cell[];
  readonly isInHead: boolean;
}

export function checkSize(tree: Tree, slots: number): void {
  if (slots <= SPARE_SLOTS + tree.size) return;
  throw new PageLimitError(
    `With its spans filled in, the table passes the limit of ${formatCount(SPARE_SLOTS)} cells ` +
      `more than the page has nodes. Read its cells with css() instead.`,
  );
}

function spanOf(tree: Tree, cell: NodeId, name: 'colspan' | 'rowspan'): number {
  const span = Number.parseInt(tree.attributeNamed(cell, name) ?? '1', 10);
  return span >= 0 ? span : 1;
}

function shownText(tree: Tree, cell: NodeId): string {
  const skipHidden = (element: NodeId): string | undefined =>
    isUndisplayed(tree, element) || isInvisible(tree, element) ? '' : undefined;
  return skipHidden(cell) ?? tidy(looseText(tree, cell, skipHidden));
}

/** In the order that a browser shows them: a footer comes last wherever it is written. */
function rowGroupsOf(tree: Tree, table: NodeId, skipsHidden: boolean): NodeId[] {
  const all = childElements(tree, table).filter((child) => ROW_GROUPS.has(tree.type(child)));
  const groups = all.filter((group) => !(skipsHidden && (isUndisplayed(tree, group) || isInvisible(tree, group))));
  // A hidden header still names the columns, where there is no other.
  const head = [...groups, ...all].find((group) => tree.isHtml(group, Name.Thead));
  const foot = groups.find((group) => tree.isHtml(group, Name.Tfoot));
  return [head, ...groups.filter((group) => group !== head && group !== foot), foot].filter(
    (group) => group !== undefined,
  );
}

type CellReader = (tree: Tree, cell: NodeId) => string;

function layOutRow(
  tree: Tree,
  row: NodeId,
  top: number,
  fromAbove: readonly Cell[],
  skipsHidden: boolean,
  read: CellReader,
): Cell[] {
  const cells: Cell[] = [];
  let left = 0;
  let passed = 0;
  for (const cell of childElements(tree, row)) {
    if (!CELLS.has(tree.type(cell)) || (skipsHidden && isUndisplayed(tree, cell))) continue;
    for (; passed < fromAbove.length && fromAbove[passed].left <= left; passed++) {
      cells.push(fromAbove[passed]);
      left = Math.max(left, fromAbove[passed].right);
    }
    const right = left + Math.min(spanOf(tree, cell, 'colspan') || 1, MAX_COLSPAN);
    const bottom = top + (spanOf(tree, cell, 'rowspan') || Infinity);
    cells.push({ node: cell, text: read(tree, cell), isHeader: tree.isHtml(cell, Name.Th), left, right, top, bottom });
    left = right;
  }
  return cells.concat(fromAbove.slice(passed));
}

export function layOut(
  tree: Tree,
  table: NodeId,
  skipsHidden: boolean,
  read: CellReader = skipsHidden ? shownText : readableText,
): Row[] {
  const rows: Row[] = [];
  let top = 0;
  let slots = 0;
  for (const [index, group] of rowGroupsOf(tree, table, skipsHidden).entries()) {
    const isInHead = index === 0 && tree.isHtml(group, Name.Thead);
    // A span ends with its group.
    let cells: Cell[] = [];
    for (const row of childElements(tree, group)) {
      if (!tree.isHtml(row, Name.Tr) || (skipsHidden && isUndisplayed(tree, row))) continue;
      const fromAbove = cells.filter((cell) => cell.bottom > top);
      cells = layOutRow(tree, row, top, fromAbove, skipsHidden, read);
      checkSize(tree, (slots += cells.length));
      if (cells.length > 0 && !(skipsHidden && isInvisible(tree, row))) rows.push({ cells, isInHead });
      top++;
    }
  }
  return rows;
}
