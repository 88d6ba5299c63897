/** Finds an old value on a new page. */
import type { Page } from '../../../document/page/page.js';
import { contentOf } from '../../../document/page/content.js';
import { NONE } from '../../../document/tree/layout.js';
import { isAttributeRef, nodeOfRef, type NodeRef } from '../../../document/tree/node-ref.js';
import { perTree } from '../../../document/tree/per-tree.js';
import type { NodeId } from '../../../document/tree/records.js';
import type { Tree } from '../../../document/tree/tree.js';
import { listAttributes, listElements, readPageText, squeeze } from '../selectors/page-text.js';
import type { QueryPlace } from './evidence.js';

/** Elements whose value is their next sibling. */
const TERM = /^(?:dt|th|label|h[2-6])$/;

/** The end of the nodes that a query on `node` can reach. */
export function findReach(tree: Tree, node: NodeId): NodeId {
  const sibling = tree.isElement(node) && TERM.test(tree.tagName(node)) ? tree.nextElementSibling(node) : NONE;
  return tree.end(sibling === NONE || tree.tagName(sibling) === tree.tagName(node) ? node : sibling);
}

/** A URL is known by its path and its query. */
function spellAttribute(value: string): string {
  return squeeze(value).replace(/^(?:https?:)?\/\/[^/]+(?=\/)/, '');
}

const indexAttributes = perTree((tree) => {
  const index = new Map<string, NodeRef[]>();
  const add = (value: string, ref: NodeRef): void => {
    const refs = index.get(value);
    if (refs === undefined) index.set(value, [ref]);
    else if (refs.at(-1) !== ref) refs.push(ref);
  };
  const { urls } = contentOf(tree);
  for (const element of listElements(tree))
    for (const { ref, name, value } of listAttributes(tree, element)) {
      if (name === 'd' || name === 'style') continue;
      add(spellAttribute(value), ref);
      if ((name === 'href' || name === 'src') && !/^(?:\/|https?:|data:)/.test(value))
        add(spellAttribute(urls.link(value) ?? value), ref);
    }
  return index;
});

export function findScopeOf({ page: { tree }, scope }: QueryPlace, ref: NodeRef): NodeId | undefined {
  const node = nodeOfRef(ref);
  return scope.findLast((each) => !isAttributeRef(each) && each <= node && node < findReach(tree, each));
}

/** The deepest nodes that hold a text. */
export function locateText({ page: { tree }, scope }: QueryPlace, text: string): NodeId[] {
  const wanted = squeeze(text);
  const nodes = scope.filter((each) => !isAttributeRef(each));
  return [...new Set(nodes.flatMap((node) => readPageText(tree).find(wanted, node, findReach(tree, node))))];
}

export function locateAttribute(place: QueryPlace, value: string): NodeRef[] {
  const refs = value === '' ? [] : (indexAttributes(place.page.tree).get(spellAttribute(value)) ?? []);
  return refs.filter((ref) => findScopeOf(place, ref) !== undefined);
}

export function isWholeText({ tree }: Page, node: NodeId, text: string): boolean {
  return readPageText(tree).slice(node) === squeeze(text);
}

/** The nodes whose whole text it is, and the elements that have it in an attribute. */
export function locateValue(place: QueryPlace, value: string): NodeId[] {
  const texts = locateText(place, value).filter((node) => isWholeText(place.page, node, value));
  return [...texts, ...locateAttribute(place, value).map(nodeOfRef)];
}

export function listAncestors(tree: Tree, node: NodeId, scope: NodeId, most: number): NodeId[] {
  const ancestors: NodeId[] = [];
  for (
    let each = tree.isElement(node) ? node : tree.parentElement(node);
    each !== NONE && each >= scope && ancestors.length < most;
    each = tree.parentElement(each)
  )
    ancestors.push(each);
  return ancestors;
}
