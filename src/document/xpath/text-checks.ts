/** Reads and compares the string-values of nodes. An attribute is compared with a fixed string on the page's bytes. */
import { NONE } from '../tree/layout.js';
import { attributeOfRef, isAttributeRef, nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import { normalizedTextsOf, normalizeSpace, textsOf } from '../tree/texts.js';
import type { Tree } from '../tree/tree.js';
import { Comparison, ValueTest } from '../tree/value-test.js';
import type { NodeCheck } from './values.js';

export type TextComparison = Comparison.Equals | Comparison.StartsWith | Comparison.EndsWith | Comparison.Contains;

export const TEXT_COMPARISONS: Readonly<Record<TextComparison, (text: string, part: string) => boolean>> = {
  [Comparison.Equals]: (text, part) => text === part,
  [Comparison.StartsWith]: (text, part) => text.startsWith(part),
  [Comparison.EndsWith]: (text, part) => text.endsWith(part),
  [Comparison.Contains]: (text, part) => text.includes(part),
};

/** Makes a reader of string-values, which gives the empty string for `NONE`. */
export function textReader(tree: Tree, normalizes: boolean = false): (ref: NodeRef) => string {
  const texts = normalizes ? normalizedTextsOf(tree) : textsOf(tree);
  return (ref) => {
    if (!isAttributeRef(ref)) return ref === NONE ? '' : texts.of(nodeOfRef(ref));
    const value = tree.attributeValue(attributeOfRef(tree, ref));
    return normalizes ? normalizeSpace(value) : value;
  };
}

export function textCheck(
  tree: Tree,
  comparison: TextComparison,
  part: string,
  normalizes: boolean = false,
): NodeCheck {
  const [read, compare] = [textReader(tree, normalizes), TEXT_COMPARISONS[comparison]];
  const test = new ValueTest(comparison, part, false);
  const search =
    comparison === Comparison.Contains ? (normalizes ? normalizedTextsOf : textsOf)(tree).search(part) : null;
  return (ref) => {
    if (!isAttributeRef(ref))
      return search === null || ref === NONE ? compare(read(ref), part) : search(nodeOfRef(ref));
    return normalizes ? compare(read(ref), part) : tree.attributePasses(attributeOfRef(tree, ref), test);
  };
}
