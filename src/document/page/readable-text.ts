import { detached } from '../../util/memoize.js';
import { BLOCKS, HEADINGS, TABLE_PARTS } from '../html/element-sets.js';
import { TypeSet } from '../tree/element-type.js';
import { Name } from '../tree/known-names.js';
import { Namespace, NodeKind } from '../tree/layout.js';
import { knownName } from '../tree/name-table.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';

/** Elements whose text is code, or markup that a browser never shows, or an image's description. */
const UNREAD = TypeSet.of([Name.Script, Name.Style, Name.Iframe, Name.Noembed, Name.Noframes]).with(
  TypeSet.of([Name.Script, Name.Style, Name.Title, Name.Desc], Namespace.Svg),
);

/** Elements that a browser sets apart from the text around them. */
// prettier-ignore
const SET_APART = TypeSet.of([
  Name.Body, Name.Br, Name.Button, Name.Dd, Name.Dt, Name.Form, Name.Hr, Name.Legend, Name.Li, Name.Listing,
  Name.Optgroup, Name.Option, Name.P, Name.Plaintext, Name.Pre, Name.Select, Name.Table, Name.Textarea, Name.Title,
  Name.Xmp,
]).with(BLOCKS).with(HEADINGS).with(TABLE_PARTS).with(TypeSet.of([knownName('text')], Namespace.Svg));

const LOOSE_WHITESPACE = /[\t\n\f\r ]{2,}|[\t\n\f\r]/g;

/** Gives the text to use for an element in place of walking it, or `undefined` to walk it. */
export type TextSubstitute = (element: NodeId) => string | undefined;

export function isUnread(tree: Tree, element: NodeId): boolean {
  return UNREAD.has(tree.type(element)) || (tree.facts.scripting && tree.isHtml(element, Name.Noscript));
}

/** XML has no blocks, but elements that touch, as in `<a>1</a><b>2</b>`, are nearly always separate fields. */
export function isSetApart(tree: Tree, element: NodeId): boolean {
  if (!tree.isXml) return SET_APART.has(tree.type(element));
  const previous = tree.previousSibling(element);
  return previous > 0 && tree.isElement(previous);
}

export function collapseWhitespace(text: string): string {
  return text.replace(LOOSE_WHITESPACE, ' ');
}

export function tidy(text: string): string {
  return detached(collapseWhitespace(text).trim());
}

/**
 * The text that a reader would see under `root`, with a space at each edge of a block, not yet tidied. `mark` is put
 * where any other element begins.
 */
export function looseText(tree: Tree, root: NodeId, substitute?: TextSubstitute, mark: string = ''): string {
  if (tree.kind(root) > NodeKind.Fragment) return tree.textContent(root);
  const content = tree.interior(root);
  const blockEnds: NodeId[] = [];
  let text = '';
  for (let node = content + 1, end = tree.end(content); node < end;) {
    while (blockEnds.length > 0 && blockEnds[blockEnds.length - 1] <= node) {
      blockEnds.pop();
      text += ' ';
    }
    if (!tree.isElement(node)) {
      if (tree.kind(node) === NodeKind.Text) text += tree.data(node);
      node++;
      continue;
    }
    if (isSetApart(tree, node)) {
      text += ' ';
      blockEnds.push(tree.end(node));
    } else text += mark;
    const given = isUnread(tree, node) ? '' : substitute?.(node);
    text += given ?? '';
    node = given === undefined ? node + 1 : tree.end(node);
  }
  return blockEnds.length > 0 ? `${text} ` : text;
}

export function readableText(tree: Tree, root: NodeId): string {
  return tidy(looseText(tree, root));
}
