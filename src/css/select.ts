import { asciiLowerCase } from '../model/ascii.js';
import { memoize } from '../model/memoize.js';
import { NodeKind, NONE } from '../tree/layout.js';
import { attributeRef, inDocumentOrder, type NodeRef } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { compileChain, related } from './compile.js';
import type { Matcher, Run } from './matcher.js';
import { parseSelectors } from './parser.js';
import type { Target, TargetedSelector } from './syntax.js';

interface Branch {
  readonly matches: Matcher;
  readonly target: Target;
  /** As in Scrapy, `::text` and `::attr()` after a space, or alone, take from a whole subtree, its root included. */
  readonly takesSubtree: boolean;
  /** The query starts with `+` or `~`, so it looks beside its scope and not inside. */
  readonly looksBeside: boolean;
  /** Nothing but the target is left, so the scope is the one match. */
  readonly isBare: boolean;
}

function compileBranch({ selector, target }: TargetedSelector): Branch {
  const last = selector[selector.length - 1];
  const takesSubtree = target.kind !== 'element' && last.parts.length === 0 && (last.combinator ?? ' ') === ' ';
  const chain = takesSubtree ? selector.slice(0, -1) : selector;
  const leading = selector[0].combinator;
  const start = leading === null ? undefined : related(leading, (run, node) => node === run.scope);
  const looksBeside = leading === '+' || leading === '~';
  return { matches: compileChain(chain, start), target, takesSubtree, looksBeside, isBare: chain.length === 0 };
}

const compile = memoize(500, (query) => parseSelectors(query).map(compileBranch));

function take(tree: Tree, node: NodeId, target: Target, found: NodeRef[]): void {
  if (target.kind === 'element') {
    found.push(node);
  } else if (target.kind !== 'attribute') {
    for (let child = tree.firstChild(node); child !== NONE; child = tree.nextSibling(child)) {
      if (tree.kind(child) === NodeKind.Text) found.push(child);
    }
  } else if (tree.isElement(node)) {
    const key = asciiLowerCase(target.name);
    for (let attribute = tree.firstAttribute(node); attribute !== NONE; attribute = tree.nextAttribute(attribute)) {
      if (tree.attributeKey(node, attribute) === key) found.push(attributeRef(tree, node, attribute));
    }
  }
}

function runBranch(run: Run, branch: Branch, found: NodeRef[]): void {
  const { tree, scope } = run;
  const end = tree.end(branch.looksBeside && tree.parent(scope) !== NONE ? tree.parent(scope) : scope);
  for (let node = branch.isBare ? scope : scope + 1; node < end;) {
    if (branch.isBare || (tree.isElement(node) && branch.matches(run, node))) {
      const takenEnd = branch.takesSubtree ? tree.end(node) : node + 1;
      while (node < takenEnd) take(tree, node++, branch.target, found);
    } else {
      node++;
    }
  }
}

/** What the query finds under any of `scopes`, in document order. As in `querySelectorAll`, ancestors may lie outside. */
export function selectCss(tree: Tree, scopes: readonly NodeId[], query: string): NodeRef[] {
  const branches = compile(query);
  const found: NodeRef[] = [];
  for (const scope of scopes) for (const branch of branches) runBranch({ tree, scope, anchor: NONE }, branch, found);
  return inDocumentOrder(found);
}

export function matchesCss(tree: Tree, element: NodeId, query: string): boolean {
  return compile(query).some(({ matches }) => matches({ tree, scope: element, anchor: NONE }, element));
}

export function selectFirstCss(tree: Tree, scopes: readonly NodeId[], query: string): NodeRef {
  return selectCss(tree, scopes, query)[0] ?? NONE;
}

export function closestCss(tree: Tree, element: NodeId, query: string): NodeId {
  let node = element;
  while (node !== NONE && !matchesCss(tree, node, query)) node = tree.parentElement(node);
  return node;
}
