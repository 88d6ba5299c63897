import type { NodeRef } from '../tree/node-ref.js';
import type { Span } from './axis-index.js';
import { NO_LIMIT } from './axis-reader.js';
import type { ExpressionBinder } from './bind.js';
import { MIRRORED } from './relations.js';
import { type Expression, type Relation, Uses } from './syntax.js';
import type { Evaluator, NodeSet } from './values.js';

/** `position() operator limit`, where the limit is the same for every node of a list. */
interface Bound {
  readonly operator: Relation;
  readonly limit: Expression;
}

function isPosition(expression: Expression): boolean {
  return expression.kind === 'call' && expression.name === 'position';
}

/** The bounds that a predicate such as `1`, `last()` or `position() < 4` amounts to, or `null` if it is more. */
function boundsOf(binder: ExpressionBinder, predicate: Expression): Bound[] | null {
  const isLimit = (limit: Expression): boolean =>
    binder.typeOf(limit) === 'number' && (limit.uses & (Uses.Node | Uses.Position)) === 0;
  const compared = (test: Expression): Bound | null => {
    if (test.kind !== 'relation' || test.operator === '!=') return null;
    if (isPosition(test.left) && isLimit(test.right)) return { operator: test.operator, limit: test.right };
    return isPosition(test.right) && isLimit(test.left)
      ? { operator: MIRRORED[test.operator], limit: test.left }
      : null;
  };
  if (isLimit(predicate)) return [{ operator: '=', limit: predicate }];
  const bounds = (predicate.kind === 'and' ? predicate.operands : [predicate]).map(compared);
  return bounds.every((bound) => bound !== null) ? bounds : null;
}

/** Predicates that are applied in turn to a list. If the first picks a range of positions, only that range is read. */
export class Predicates {
  private readonly bounds: readonly { readonly operator: Relation; readonly limit: Evaluator<number> }[];
  private readonly needsSize: boolean;
  private readonly tests: readonly Evaluator<boolean>[];

  constructor(binder: ExpressionBinder, predicates: readonly Expression[]) {
    const bounds = boundsOf(binder, predicates[0]);
    this.bounds = (bounds ?? []).map(({ operator, limit }) => ({ operator, limit: binder.number(limit) }));
    this.needsSize = (predicates[0].uses & Uses.Size) !== 0;
    this.tests = predicates.slice(bounds === null ? 0 : 1).map((predicate): Evaluator<boolean> => {
      if (binder.typeOf(predicate) !== 'number') return binder.boolean(predicate);
      const wanted = binder.number(predicate);
      return (node, position, size) => wanted(node, position, size) === position;
    });
  }

  /** How much of a list `apply` needs. It is at least 1. */
  reach(context: NodeRef): number {
    const last = this.needsSize ? NO_LIMIT : this.lastPosition(context, NO_LIMIT);
    return last >= 1 ? last : 1;
  }

  apply(context: NodeRef, { length, at }: Span): NodeSet {
    let kept: NodeRef[] = [];
    const last = this.lastPosition(context, length);
    for (let position = this.firstPosition(context, length); position <= last; position++) kept.push(at(position - 1));
    for (const test of this.tests) kept = kept.filter((node, index, all) => test(node, index + 1, all.length));
    return kept;
  }

  private firstPosition(context: NodeRef, size: number): number {
    let first = 1;
    for (const { operator, limit } of this.bounds) {
      if (operator === '>') first = Math.max(first, Math.floor(limit(context, 1, size)) + 1);
      else if (operator === '>=' || operator === '=') first = Math.max(first, Math.ceil(limit(context, 1, size)));
    }
    return first;
  }

  private lastPosition(context: NodeRef, size: number): number {
    let last = size;
    for (const { operator, limit } of this.bounds) {
      if (operator === '<') last = Math.min(last, Math.ceil(limit(context, 1, size)) - 1);
      else if (operator === '<=' || operator === '=') last = Math.min(last, Math.floor(limit(context, 1, size)));
    }
    return last;
  }
}
