/** Runs one branch of a query on a list of scopes. */
import { NodeKind, NONE } from '../tree/layout.js';
import { inDocumentOrder, type NodeRef, outermost } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { Binder } from './bind.js';
import { bindHarvest, type Harvest, takeElement } from './harvest.js';
import type { Filter } from './names.js';
import type { Branch, Combinator, ComplexSelector, Compound } from './syntax.js';

/** Appends its results in any order. If `wantsFirst`, it may leave out all but the earliest. */
export type Search = (scopes: readonly NodeId[], found: NodeRef[], wantsFirst: boolean) => void;

/** What to look for beside or below some nodes, and what to take from each match. */
interface Step extends Filter {
  readonly harvest: Harvest;
  /** The harvest covers a match's descendants, so they need no visit. */
  readonly takesSubtree: boolean;
}

type Walk = (tree: Tree, from: readonly NodeId[], step: Step, found: NodeRef[], wantsFirst: boolean) => void;

const descendants: Walk = (tree, from, { pattern, matches, harvest, takesSubtree }, found, wantsFirst) => {
  const start = found.length;
  let covered = 0;
  for (const scope of from) {
    if (scope < covered) continue;
    let end = (covered = tree.end(scope));
    for (let node = tree.nextFit(scope + 1, end, pattern); node < end; node = tree.nextFit(node + 1, end, pattern)) {
      if (!matches(node)) continue;
      const { length } = found;
      harvest(node, found);
      // A later match can still lie before this one's text, so the scan goes on up to that.
      if (wantsFirst && found.length > length) end = Math.min(end, found[length] | 0);
      if (takesSubtree) node = tree.end(node) - 1;
    }
    if (wantsFirst && found.length > start) return;
  }
};

function alongSiblings(first: (tree: Tree, node: NodeId) => NodeId, goesOn: boolean): Walk {
  return (tree, from, { pattern, matches, harvest }, found, wantsFirst) => {
    const walkedParents = goesOn && from.length > 1 ? new Set<NodeId>() : null;
    for (const origin of from) {
      let node = first(tree, origin);
      if (node === NONE || walkedParents?.has(tree.parent(node)) === true) continue;
      walkedParents?.add(tree.parent(node));
      for (const { length } = found; node !== NONE; node = tree.nextElementSibling(node)) {
        if (tree.fits(node, pattern) && matches(node)) harvest(node, found);
        if (!goesOn || (wantsFirst && found.length > length)) break;
      }
    }
  };
}

const WALKS: Readonly<Record<Combinator, Walk>> = {
  ' ': descendants,
  '>': alongSiblings((tree, node) => tree.firstElementChild(node), true),
  '+': alongSiblings((tree, node) => tree.nextElementSibling(node), false),
  '~': alongSiblings((tree, node) => tree.nextElementSibling(node), true),
};

function isUniversal({ type, parts }: Compound): boolean {
  return type.name === null && type.prefix === null && parts.length === 0;
}

function isSideways(compound: Compound | undefined): boolean {
  return compound?.combinator === '+' || compound?.combinator === '~';
}

/** The scopes, with each template's content in its place. */
function interiors(tree: Tree, scopes: readonly NodeId[]): readonly NodeId[] {
  if (scopes.every((scope) => tree.interior(scope) === scope)) return scopes;
  return inDocumentOrder(scopes.map((scope) => tree.interior(scope)));
}

/** What `:scope` stands for: on a document, that is its root element. */
function anchorOf(tree: Tree, scope: NodeId): NodeId {
  const root = tree.kind(scope) === NodeKind.Document ? tree.firstElementChild(scope) : NONE;
  return root === NONE ? scope : root;
}

class BranchSearch {
  private readonly harvest: Harvest;
  /** As in Scrapy, `::text` and `::attr()` after a space, or alone, take from a whole subtree, its root included. */
  private readonly takesSubtree: boolean;
  private readonly selector: ComplexSelector;

  constructor(
    private readonly tree: Tree,
    { selector, target }: Branch,
    private readonly binder: Binder,
  ) {
    const last = selector[selector.length - 1];
    this.takesSubtree = target.kind !== 'element' && isUniversal(last) && (last.combinator ?? ' ') === ' ';
    this.selector = this.takesSubtree ? selector.slice(0, -1) : selector;
    this.harvest = bindHarvest(tree, target, this.takesSubtree);
  }

  bind(): Search {
    const { tree, selector, harvest, takesSubtree } = this;
    if (selector.length === 0) return (scopes, found) => this.takeFromScopes(scopes, found);
    const [first, ...rest] = selector;
    if (first.combinator !== null) {
      const follow = this.bindSteps(selector);
      return (scopes, found, wantsFirst) =>
        follow(
          scopes.map((scope) => anchorOf(tree, scope)),
          found,
          wantsFirst,
        );
    }
    if (first.parts.some(({ kind }) => kind === 'scope')) return this.bindScoped(first, rest);
    const { pattern, matches } = this.binder.chain(selector);
    const step = { pattern, matches, harvest, takesSubtree };
    return (scopes, found, wantsFirst) => descendants(tree, interiors(tree, scopes), step, found, wantsFirst);
  }

  /** A selector that starts with `:scope`. As in `querySelectorAll`, it finds no element outside the scope. */
  private bindScoped(first: Compound, rest: ComplexSelector): Search {
    const { tree } = this;
    const own = { ...first, parts: first.parts.filter(({ kind }) => kind !== 'scope') };
    const { pattern, matches } = this.binder.compound(own);
    const isAnchor = (node: NodeId): boolean =>
      isUniversal(own) || (tree.isElement(node) && tree.fits(node, pattern) && matches(node));
    const anchors = (scopes: readonly NodeId[]): NodeId[] => scopes.map((at) => anchorOf(tree, at)).filter(isAnchor);
    if (isSideways(rest[0])) return () => {};
    if (rest.length > 0) {
      const follow = this.bindSteps(rest);
      return (scopes, found, wantsFirst) => follow(anchors(scopes), found, wantsFirst);
    }
    const isInside = (scope: NodeId): boolean => this.harvest !== takeElement || anchorOf(tree, scope) !== scope;
    return (scopes, found) => this.takeFromScopes(anchors(scopes.filter(isInside)), found);
  }

  /** Goes from left to right, a set of nodes at a time, so that a list of nested scopes costs one pass. */
  private bindSteps(compounds: ComplexSelector): Search {
    const { tree, takesSubtree, harvest } = this;
    const steps = compounds.map((compound): [Walk, Step] => {
      const { pattern, matches } = this.binder.compound(compound);
      return [WALKS[compound.combinator ?? ' '], { pattern, matches, harvest: takeElement, takesSubtree: false }];
    });
    const [lastWalk, lastStep] = steps[steps.length - 1];
    const harvesting = { ...lastStep, harvest, takesSubtree };
    return (anchors, found, wantsFirst) => {
      let nodes = isSideways(compounds[0]) ? anchors : interiors(tree, anchors);
      const takesAtOnce = !takesSubtree || (steps.length === 1 && nodes.length === 1);
      for (const [walk, step] of takesAtOnce ? steps.slice(0, -1) : steps) {
        const reached: NodeId[] = [];
        walk(tree, nodes, step, reached, false);
        nodes = inDocumentOrder(reached);
      }
      if (takesAtOnce) lastWalk(tree, nodes, harvesting, found, wantsFirst);
      else for (const node of outermost(tree, nodes)) harvest(node, found);
    };
  }

  private takeFromScopes(scopes: readonly NodeId[], found: NodeRef[]): void {
    const { tree } = this;
    const contents = interiors(tree, scopes);
    const holders =
      contents === scopes || this.harvest === takeElement ? scopes : inDocumentOrder([...scopes, ...contents]);
    for (const holder of this.takesSubtree ? outermost(tree, holders) : holders) this.harvest(holder, found);
  }
}

export function bindSearch(tree: Tree, branch: Branch): Search {
  const [{ combinator, parts }] = branch.selector;
  const anchoringScopes = combinator === null ? parts.filter(({ kind }) => kind === 'scope').length : 0;
  if (branch.scopeCount === anchoringScopes) return new BranchSearch(tree, branch, new Binder(tree, NONE)).bind();
  // Anywhere else, :scope makes what is remembered of one scope useless for the next.
  return (scopes, found, wantsFirst) => {
    for (const scope of scopes) {
      new BranchSearch(tree, branch, new Binder(tree, anchorOf(tree, scope))).bind()([scope], found, wantsFirst);
    }
  };
}
