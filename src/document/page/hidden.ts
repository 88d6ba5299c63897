/** What an element's own attributes hide. Style sheets are not applied. */
import { Name } from '../tree/known-names.js';
import { knownName } from '../tree/name-table.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';

const HIDDEN = knownName('hidden');
const DISPLAY = /(?:^|;)\s*display\s*:([^;]*)/g;
const VISIBILITY = /(?:^|;)\s*visibility\s*:([^;]*)/g;
const COMMENT = /\/\*[^]*?(?:\*\/|$)/g;

/** The last declaration wins, unless an earlier one is `!important`. */
function inlineStyle(tree: Tree, element: NodeId, property: RegExp): string | undefined {
  const style = tree.getAttribute(element, Name.Style);
  if (style === null) return undefined;
  const values = Array.from(style.toLowerCase().replace(COMMENT, ' ').matchAll(property), ([, value]) => value);
  const winner = values.findLast((value) => value.includes('!')) ?? values.at(-1);
  return winner?.split('!')[0].trim() || undefined;
}

/** The element takes no room. `hidden="until-found"` marks content that is only folded away. */
export function isUndisplayed(tree: Tree, element: NodeId): boolean {
  const display = inlineStyle(tree, element, DISPLAY);
  if (display !== undefined) return display === 'none';
  const hidden = tree.getAttribute(element, HIDDEN);
  return hidden !== null && hidden.toLowerCase() !== 'until-found';
}

/** The element takes its room, and shows nothing there. */
export function isInvisible(tree: Tree, element: NodeId): boolean {
  const visibility = inlineStyle(tree, element, VISIBILITY);
  return visibility === 'hidden' || visibility === 'collapse';
}
