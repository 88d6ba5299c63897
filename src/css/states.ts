/** The pseudo-classes that take no argument and don't count siblings. */
import { words } from '../model/ascii.js';
import { Name } from '../tree/known-names.js';
import { NodeKind, NONE } from '../tree/layout.js';
import type { NodeId } from '../tree/records.js';
import type { Matcher, Run } from './matcher.js';

/** States that only a user or a script can bring about. */
const NEVER = words('active focus focus-visible focus-within hover target visited');

function isRoot({ tree }: Run, element: NodeId): boolean {
  return tree.kind(tree.parent(element)) === NodeKind.Document;
}

function isEmpty({ tree }: Run, element: NodeId): boolean {
  for (let child = tree.firstChild(element); child !== NONE; child = tree.nextSibling(child)) {
    if (tree.kind(child) !== NodeKind.Comment) return false;
  }
  return true;
}

function isLink({ tree }: Run, element: NodeId): boolean {
  return (tree.isHtml(element, Name.A) || tree.isHtml(element, Name.Area)) && tree.hasAttribute(element, Name.Href);
}

export const STATES: ReadonlyMap<string, Matcher> = new Map<string, Matcher>([
  ['root', isRoot],
  ['scope', (run, element) => (run.tree.isElement(run.scope) ? element === run.scope : isRoot(run, element))],
  ['empty', isEmpty],
  ['link', isLink],
  ['any-link', isLink],
  ...NEVER.map((name): [string, Matcher] => [name, () => false]),
]);
