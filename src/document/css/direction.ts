/** HTML: "directionality", for `:dir()`. */
import { asciiLowerCase } from '../../util/ascii.js';
import { nearestWhere } from '../tree/ancestors.js';
import { TypeSet } from '../tree/element-type.js';
import { inputType } from '../tree/form-controls.js';
import { Name } from '../tree/known-names.js';
import { Namespace, NodeKind, NONE } from '../tree/layout.js';
import { perTree } from '../tree/per-tree.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';

type Direction = 'ltr' | 'rtl';

/** JavaScript doesn't expose bidi classes. Letters stand in for the strong ones, and their block gives the side. */
const STRONG = /[\p{L}\u200e\u200f]/u;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const UNREAD = TypeSet.of([Name.Script, Name.Style, Name.Textarea]);

/** What an element says of its own direction, or `null` if it takes its parent's. */
function stated(tree: Tree, node: NodeId): Direction | 'auto' | null {
  if (!tree.isElement(node) || tree.namespace(node) !== Namespace.Html) return null;
  const value = asciiLowerCase(tree.getAttribute(node, Name.Dir) ?? '');
  if (value === 'ltr' || value === 'rtl' || value === 'auto') return value;
  if (tree.tagName(node) === 'bdi') return 'auto';
  return tree.isHtml(node, Name.Input) && inputType(tree, node) === 'tel' ? 'ltr' : null;
}

function ofText(text: string): Direction | null {
  const strong = STRONG.exec(text);
  return strong === null ? null : RIGHT_TO_LEFT.test(strong[0]) ? 'rtl' : 'ltr';
}

function ofContent(tree: Tree, element: NodeId): Direction | null {
  if (tree.isHtml(element, Name.Input)) return ofText(tree.getAttribute(element, Name.Value) ?? '');
  for (let node = element + 1, end = tree.end(element); node < end;) {
    const direction = tree.kind(node) === NodeKind.Text ? ofText(tree.data(node)) : null;
    if (direction !== null) return direction;
    const isSkipped = tree.isElement(node) && (UNREAD.has(tree.type(node)) || stated(tree, node) !== null);
    node = isSkipped ? tree.end(node) : node + 1;
  }
  return null;
}

const nearestStating = nearestWhere((tree, node) => stated(tree, node) !== null);
const directionsOf = perTree(() => new Map<NodeId, Direction>());

export function directionOf(tree: Tree, element: NodeId): Direction {
  const holder = nearestStating(tree, element);
  if (holder === NONE) return 'ltr';
  const directions = directionsOf(tree);
  let direction = directions.get(holder);
  if (direction === undefined) {
    const value = stated(tree, holder);
    direction = (value === 'auto' ? ofContent(tree, holder) : value) ?? 'ltr';
    directions.set(holder, direction);
  }
  return direction;
}
