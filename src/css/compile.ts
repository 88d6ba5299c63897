import { asciiLowerCase } from '../model/ascii.js';
import { Namespace, NONE } from '../tree/layout.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { compileAttribute, compileIdOrClass } from './attributes.js';
import { allOf, anyOf, type Matcher } from './matcher.js';
import { STATES } from './states.js';
import type { Combinator, ComplexSelector, NthSelector, SimpleSelector } from './syntax.js';

/** The cheapest test goes first. */
const ORDER: readonly SimpleSelector['kind'][] = [
  'type',
  'id',
  'class',
  'attribute',
  'state',
  'nth',
  'is',
  'not',
  'has',
  'contains',
];

function compileType(name: string): Matcher {
  const lowerName = asciiLowerCase(name);
  return ({ tree }, element) =>
    tree.tagName(element) === (tree.namespace(element) === Namespace.Html ? lowerName : name);
}

function compileNth({ step, offset, fromEnd, among }: NthSelector): Matcher {
  const isCounted = typeof among === 'string' ? allOf([]) : compileList(among);
  const advance = (tree: Tree, node: NodeId): NodeId =>
    fromEnd ? tree.nextElementSibling(node) : tree.previousElementSibling(node);
  return (run, element) => {
    const { tree } = run;
    if (!isCounted(run, element)) return false;
    let position = 1;
    for (let sibling = advance(tree, element); sibling !== NONE; sibling = advance(tree, sibling)) {
      if (among === 'type' ? tree.type(sibling) === tree.type(element) : isCounted(run, sibling)) position++;
      if (step <= 0 && position > offset) return false;
    }
    return step === 0 ? position === offset : (position - offset) % step === 0 && (position - offset) / step >= 0;
  };
}

function compileHas(selector: ComplexSelector): Matcher {
  const leading = selector[0].combinator ?? ' ';
  const matches = compileChain(
    selector,
    related(leading, (run, node) => node === run.anchor),
  );
  return (run, element) => {
    const { tree } = run;
    const end = tree.end(leading === '+' || leading === '~' ? tree.parent(element) : element);
    const inner = { ...run, anchor: element };
    for (let node = element + 1; node < end; node++) if (tree.isElement(node) && matches(inner, node)) return true;
    return false;
  };
}

function compileSimple(part: SimpleSelector): Matcher {
  switch (part.kind) {
    case 'type':
      return compileType(part.name);
    case 'id':
    case 'class':
      return compileIdOrClass(part.kind, part.name);
    case 'attribute':
      return compileAttribute(part);
    case 'state':
      return STATES.get(part.name) ?? anyOf([]);
    case 'nth':
      return compileNth(part);
    case 'is':
      return compileList(part.selectors);
    case 'not': {
      const matches = compileList(part.selectors);
      return (run, element) => !matches(run, element);
    }
    case 'has':
      return anyOf(part.selectors.map(compileHas));
    case 'contains':
      return ({ tree }, element) => tree.textContent(element).includes(part.name);
  }
}

/** Matches an element that `combinator` relates to a node that `left` matches. That node may be a root. */
export function related(combinator: Combinator, left: Matcher): Matcher {
  const isUpward = combinator === ' ' || combinator === '>';
  const repeats = combinator === ' ' || combinator === '~';
  return (run, element) => {
    let node = element;
    do {
      node = isUpward ? run.tree.parent(node) : run.tree.previousElementSibling(node);
      if (node === NONE) return false;
      if (left(run, node)) return true;
    } while (repeats);
    return false;
  };
}

/** Compiles right to left. `start` is a further test on the element that the first compound matches. */
export function compileChain(selector: ComplexSelector, start?: Matcher): Matcher {
  let matches: Matcher | undefined;
  for (const { combinator, parts } of selector) {
    const tests = parts.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind)).map(compileSimple);
    const left = matches;
    const link =
      left === undefined
        ? start
        : related(combinator ?? ' ', (run, node) => run.tree.isElement(node) && left(run, node));
    matches = allOf(link === undefined ? tests : [...tests, link]);
  }
  return matches ?? allOf([]);
}

function compileList(selectors: readonly ComplexSelector[]): Matcher {
  return anyOf(selectors.map((selector) => compileChain(selector)));
}
