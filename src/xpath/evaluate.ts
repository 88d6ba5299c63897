import { inDocumentOrder, type NodeRef } from '../tree/node-ref.js';
import type { Tree } from '../tree/tree.js';
import { compileXPath } from './compile.js';
import { toText, type Variables } from './values.js';

export type { Variables };

export function evaluateXPath(
  tree: Tree,
  contexts: readonly NodeRef[],
  query: string,
  variables: Variables = {},
): NodeRef[] | string[] {
  const evaluate = compileXPath(query);
  const values = contexts.map((node) => evaluate({ tree, variables, node, position: 1, size: 1 }));
  return values.every((value) => Array.isArray(value))
    ? inDocumentOrder(values.flat())
    : values.map((value) => toText(tree, value));
}
