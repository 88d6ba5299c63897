/** XPath's function library, with `ends-with()`, `has-class()` and `re:test()`. */
import { asciiLowerCase, words } from '../../util/ascii.js';
import { messageOf } from '../../util/errors.js';
import { elementById } from '../tree/ids.js';
import { Name } from '../tree/known-names.js';
import { xmlLanguageTest } from '../tree/language.js';
import { NONE } from '../tree/layout.js';
import { inDocumentOrder, isElementRef, nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import { normalizeSpace } from '../tree/texts.js';
import type { Tree } from '../tree/tree.js';
import { Comparison, ValueTest } from '../tree/value-test.js';
import type { ExpressionBinder } from './bind.js';
import { localNameOfNode, nameOfNode, namespaceOfNode } from './node-tests.js';
import { compilePattern, substring, substringAfter, substringBefore, translator } from './strings.js';
import { type Expression, Uses } from './syntax.js';
import { TEXT_COMPARISONS, textCheck, type TextComparison, textReader } from './text-checks.js';
import { type Evaluator, mapped, type NodeSet, toNumber, toText } from './values.js';

type Bind<Result> = (binder: ExpressionBinder, args: readonly Expression[]) => Evaluator<Result>;

export type XPathFunction = {
  readonly least: number;
  readonly most: number;
  /** What it reads of the context, beside its arguments. */
  readonly uses?: Uses;
  readonly takesNodes?: boolean;
} & (
  | { readonly returns: 'nodes'; readonly bind: Bind<NodeSet> }
  | { readonly returns: 'string'; readonly bind: Bind<string> }
  | { readonly returns: 'number'; readonly bind: Bind<number> }
  | { readonly returns: 'boolean'; readonly bind: Bind<boolean> }
);

function onTwoStrings<Result>(apply: (first: string, second: string) => Result): Bind<Result> {
  return (binder, args) => {
    const [first, second] = args.map((arg) => binder.string(arg));
    return (node, position, size) => apply(first(node, position, size), second(node, position, size));
  };
}

/** Something that is costly to make from arguments, which are nearly always constant. */
function prepared<Made>(
  binder: ExpressionBinder,
  args: readonly Expression[],
  make: (...texts: string[]) => Made,
): Evaluator<Made> {
  const constants = args.map((arg) => binder.constantOf(arg));
  if (constants.every((constant) => constant !== undefined)) {
    const made = make(...constants.map(toText));
    return () => made;
  }
  const texts = args.map((arg) => binder.string(arg));
  return (node, position, size) => make(...texts.map((text) => text(node, position, size)));
}

function applyToString<Result>(
  text: Evaluator<string>,
  action: Evaluator<(text: string) => Result>,
): Evaluator<Result> {
  return (node, position, size) => action(node, position, size)(text(node, position, size));
}

function rounding(round: (number: number) => number): XPathFunction {
  return { least: 1, most: 1, returns: 'number', bind: (binder, [arg]) => mapped(binder.number(arg), round) };
}

function naming(read: (tree: Tree, ref: NodeRef) => string): XPathFunction {
  const bind: Bind<string> = (binder, [arg]) => mapped(binder.first(arg), (ref) => read(binder.tree, ref));
  return { least: 0, most: 1, takesNodes: true, returns: 'string', bind };
}

function comparing(comparison: TextComparison): XPathFunction {
  const bind: Bind<boolean> = (binder, args) => {
    const [text, part] = args;
    const constant = binder.constantOf(part);
    const subject = text.kind === 'call' && text.name === 'normalize-space' ? text.args[0] : text;
    if (constant === undefined || subject.type !== 'nodes')
      return onTwoStrings(TEXT_COMPARISONS[comparison])(binder, args);
    return mapped(binder.first(subject), textCheck(binder.tree, comparison, toText(constant), subject !== text));
  };
  return { least: 2, most: 2, returns: 'boolean', bind };
}

const id: Bind<NodeSet> = (binder, [arg]) => {
  const read = textReader(binder.tree);
  const ids =
    arg.type === 'nodes'
      ? mapped(binder.nodes(arg), (nodes) => nodes.flatMap((ref) => words(read(ref))))
      : mapped(binder.string(arg), words);
  return (node, position, size) => {
    const elements = ids(node, position, size).map((name) => elementById(binder.tree, name, nodeOfRef(node)));
    return inDocumentOrder(elements.filter((element) => element !== NONE));
  };
};

const concat: Bind<string> = (binder, args) => {
  const texts = args.map((arg) => binder.string(arg));
  return (node, position, size) => texts.reduce((joined, text) => joined + text(node, position, size), '');
};

const bindSubstring: Bind<string> = (binder, args) => {
  const [text, start] = [binder.string(args[0]), binder.number(args[1])];
  const length = args.length > 2 ? binder.number(args[2]) : (): null => null;
  return (node, position, size) =>
    substring(text(node, position, size), start(node, position, size), length(node, position, size));
};

const normalize: Bind<string> = (binder, [arg]) =>
  arg.type === 'nodes'
    ? mapped(binder.first(arg), textReader(binder.tree, true))
    : mapped(binder.string(arg), normalizeSpace);

const translate: Bind<string> = (binder, [text, ...tables]) =>
  applyToString(binder.string(text), prepared(binder, tables, translator));

const lang: Bind<boolean> = (binder, args) => {
  const test = prepared(binder, args, (wanted) =>
    xmlLanguageTest(
      binder.tree,
      (language) => language !== '' && `${language}-`.startsWith(`${asciiLowerCase(wanted)}-`),
    ),
  );
  return (node, position, size) => test(node, position, size)(nodeOfRef(node));
};

const sum: Bind<number> = (binder, [arg]) => {
  const read = textReader(binder.tree);
  return mapped(binder.nodes(arg), (nodes) => nodes.reduce((total, ref) => total + toNumber(read(ref)), 0));
};

const hasClass: Bind<boolean> = (binder, args) => {
  const { tree } = binder;
  const tests = args.map((arg) => prepared(binder, [arg], (name) => new ValueTest(Comparison.HasWord, name, false)));
  return (node, position, size) => {
    const classes = isElementRef(tree, node) ? tree.findAttribute(node, Name.Class) : NONE;
    return classes !== NONE && tests.every((test) => tree.attributePasses(classes, test(node, position, size)));
  };
};

const regexTest: Bind<boolean> = (binder, [text, ...args]) => {
  const test = prepared(binder, args, (pattern, flags = '') => {
    try {
      const regex = compilePattern(pattern, flags);
      return (subject: string): boolean => regex.test(subject);
    } catch (error) {
      return binder.fail(`bad regular expression (${messageOf(error).split(': ').at(-1)})`, args[0].at);
    }
  });
  return applyToString(binder.string(text), test);
};

const LIBRARY: Readonly<Record<string, XPathFunction>> = {
  last: { least: 0, most: 0, uses: Uses.Size, returns: 'number', bind: () => (_node, _position, size) => size },
  position: { least: 0, most: 0, uses: Uses.Position, returns: 'number', bind: () => (_node, position) => position },
  count: { least: 1, most: 1, takesNodes: true, returns: 'number', bind: (binder, [arg]) => binder.count(arg) },
  id: { least: 1, most: 1, returns: 'nodes', bind: id },
  'local-name': naming(localNameOfNode),
  'namespace-uri': naming(namespaceOfNode),
  name: naming(nameOfNode),
  string: { least: 0, most: 1, returns: 'string', bind: (binder, [arg]) => binder.string(arg) },
  concat: { least: 2, most: Infinity, returns: 'string', bind: concat },
  'starts-with': comparing(Comparison.StartsWith),
  'ends-with': comparing(Comparison.EndsWith),
  contains: comparing(Comparison.Contains),
  'substring-before': { least: 2, most: 2, returns: 'string', bind: onTwoStrings(substringBefore) },
  'substring-after': { least: 2, most: 2, returns: 'string', bind: onTwoStrings(substringAfter) },
  substring: { least: 2, most: 3, returns: 'string', bind: bindSubstring },
  'string-length': {
    least: 0,
    most: 1,
    returns: 'number',
    bind: (binder, [arg]) => mapped(binder.string(arg), (text) => text.length),
  },
  'normalize-space': { least: 0, most: 1, returns: 'string', bind: normalize },
  translate: { least: 3, most: 3, returns: 'string', bind: translate },
  boolean: { least: 1, most: 1, returns: 'boolean', bind: (binder, [arg]) => binder.boolean(arg) },
  not: {
    least: 1,
    most: 1,
    returns: 'boolean',
    bind: (binder, [arg]) => mapped(binder.boolean(arg), (value) => !value),
  },
  true: { least: 0, most: 0, returns: 'boolean', bind: () => () => true },
  false: { least: 0, most: 0, returns: 'boolean', bind: () => () => false },
  lang: { least: 1, most: 1, uses: Uses.Node, returns: 'boolean', bind: lang },
  number: { least: 0, most: 1, returns: 'number', bind: (binder, [arg]) => binder.number(arg) },
  sum: { least: 1, most: 1, takesNodes: true, returns: 'number', bind: sum },
  floor: rounding(Math.floor),
  ceiling: rounding(Math.ceil),
  round: rounding(Math.round),
  'has-class': { least: 1, most: Infinity, uses: Uses.Node, returns: 'boolean', bind: hasClass },
  're:test': { least: 2, most: 3, returns: 'boolean', bind: regexTest },
};

export const FUNCTIONS: ReadonlyMap<string, XPathFunction> = new Map(Object.entries(LIBRARY));
