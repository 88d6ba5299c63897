import { checkGivesElements, matchesCss, selectCss } from '../../css/select.js';
import { listOf, type OneOrMany, oneOrMany, optionChecker, TEXT } from '../../page/arguments.js';
import { contentOf } from '../../page/content.js';
import { isAttributeRef, type NodeRef, stringValue } from '../../tree/node-ref.js';
import type { NodeId } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { writeMarkdown } from './markdown.js';

export interface MarkdownOptions {
  /** CSS selectors for the elements to leave out, with all that is inside them. */
  readonly exclude?: OneOrMany<string>;
}

const checkOptions = optionChecker<MarkdownOptions>('markdown()', { exclude: oneOrMany(TEXT) });

function excluded(tree: Tree, roots: readonly NodeId[], queries: readonly string[]): Set<NodeId> {
  const elements = new Set<NodeId>();
  for (const query of queries) {
    checkGivesElements(tree, query);
    for (const element of selectCss(tree, roots, query)) elements.add(element);
    for (const root of roots) if (tree.isElement(root) && matchesCss(tree, root, query)) elements.add(root);
  }
  return elements;
}

/** `found` is in document order. */
export function readMarkdown(tree: Tree, found: readonly (NodeRef | string)[], options: MarkdownOptions): string {
  if (typeof options === 'string') throw new TypeError('markdown() takes no query. Write css(query).markdown().');
  checkOptions(options);
  const roots: (NodeId | string)[] = [];
  let covered = 0;
  for (const one of found) {
    if (typeof one === 'string') roots.push(one);
    else if (isAttributeRef(one)) roots.push(stringValue(tree, one));
    else if (one >= covered) {
      roots.push(one);
      covered = tree.end(one);
    }
  }
  const nodes = roots.filter((root) => typeof root === 'number');
  const elements = excluded(tree, nodes, listOf(options.exclude));
  const skips = elements.size === 0 ? undefined : (node: NodeId): boolean => elements.has(node);
  return writeMarkdown(tree, roots, { urls: contentOf(tree).urls, skips });
}
