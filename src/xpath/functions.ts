/** XPath's function library. */
import { NONE } from '../tree/layout.js';
import { attributeOfRef, isAttributeRef, nodeOfRef, type NodeRef, stringValue } from '../tree/node-ref.js';
import type { Tree } from '../tree/tree.js';
import { type Context, type Evaluator, toBoolean, toNumber, toText, type Value } from './values.js';

/** A call's arguments, converted as the function asks. A missing one is the context node. */
export interface Arguments {
  readonly count: number;
  value(index: number): Evaluator;
  nodes(index: number): Evaluator<NodeRef[]>;
}

export interface XPathFunction {
  readonly least: number;
  readonly most: number;
  readonly compile: (args: Arguments) => Evaluator;
}

function onValues(least: number, most: number, apply: (context: Context, ...values: Value[]) => Value): XPathFunction {
  const compile = (args: Arguments): Evaluator => {
    const values = Array.from({ length: Math.max(args.count, Math.min(most, 1)) }, (_, index) => args.value(index));
    return (context) => apply(context, ...values.map((value) => value(context)));
  };
  return { least, most, compile };
}

function onTexts(least: number, most: number, apply: (...texts: string[]) => Value): XPathFunction {
  return onValues(least, most, ({ tree }, ...values) => apply(...values.map((value) => toText(tree, value))));
}

function onNumber(least: number, apply: (number: number) => number): XPathFunction {
  return onValues(least, 1, ({ tree }, value) => apply(toNumber(tree, value)));
}

function onNodes(least: number, apply: (tree: Tree, nodes: NodeRef[]) => Value): XPathFunction {
  const compile = (args: Arguments): Evaluator => {
    const nodes = args.nodes(0);
    return (context) => apply(context.tree, nodes(context));
  };
  return { least, most: 1, compile };
}

function nameOf(tree: Tree, [ref = NONE]: NodeRef[]): string {
  if (isAttributeRef(ref)) return tree.attributeKey(nodeOfRef(ref), attributeOfRef(tree, ref));
  return ref !== NONE && tree.isElement(ref) ? tree.tagName(ref) : '';
}

function substring({ tree }: Context, text: Value, start: Value, length?: Value): string {
  const first = Math.round(toNumber(tree, start));
  const end = length === undefined ? Infinity : first + Math.round(toNumber(tree, length));
  return Array.from(toText(tree, text))
    .filter((_, index) => index + 1 >= first && index + 1 < end)
    .join('');
}

function translate(text: string, from: string, to: string): string {
  const [sources, replacements] = [Array.from(from), Array.from(to)];
  return Array.from(text, (char) => (sources.includes(char) ? (replacements[sources.indexOf(char)] ?? '') : char)).join(
    '',
  );
}

export const FUNCTIONS: ReadonlyMap<string, XPathFunction> = new Map(
  Object.entries({
    last: onValues(0, 0, ({ size }) => size),
    position: onValues(0, 0, ({ position }) => position),
    count: onNodes(1, (_tree, nodes) => nodes.length),
    name: onNodes(0, nameOf),
    'local-name': onNodes(0, nameOf),
    string: onTexts(0, 1, (text) => text),
    concat: onTexts(2, Infinity, (...texts) => texts.join('')),
    'starts-with': onTexts(2, 2, (text, part) => text.startsWith(part)),
    'ends-with': onTexts(2, 2, (text, part) => text.endsWith(part)),
    contains: onTexts(2, 2, (text, part) => text.includes(part)),
    'substring-before': onTexts(2, 2, (text, part) => text.slice(0, Math.max(text.indexOf(part), 0))),
    'substring-after': onTexts(2, 2, (text, part) =>
      text.includes(part) ? text.slice(text.indexOf(part) + part.length) : '',
    ),
    substring: onValues(2, 3, substring),
    'string-length': onTexts(0, 1, (text) => Array.from(text).length),
    'normalize-space': onTexts(0, 1, (text) => text.match(/[^ \t\r\n]+/g)?.join(' ') ?? ''),
    translate: onTexts(3, 3, translate),
    boolean: onValues(1, 1, (_context, value) => toBoolean(value)),
    not: onValues(1, 1, (_context, value) => !toBoolean(value)),
    true: onValues(0, 0, () => true),
    false: onValues(0, 0, () => false),
    number: onNumber(0, (number) => number),
    sum: onNodes(1, (tree, nodes) => nodes.reduce((sum, ref) => sum + toNumber(tree, stringValue(tree, ref)), 0)),
    floor: onNumber(1, Math.floor),
    ceiling: onNumber(1, Math.ceil),
    round: onNumber(1, Math.round),
  }),
);
