/** What can be known of an expression, and made cheaper in it, before there is a page. */
import {
  type Axis,
  type Expression,
  type ExpressionForm,
  type Origin,
  type Step,
  type Traits,
  Uses,
} from './syntax.js';

/** A path of up to this many steps is tested for a match by nested searches, which stop early. */
export const MAX_NESTED_STEPS = 8;

export const ANY_DESCENDANT: Step = { axis: 'descendant-or-self', test: { kind: 'node' }, predicates: [] };
export const PARENT: Step = { ...ANY_DESCENDANT, axis: 'parent' };
export const SELF: Step = { ...ANY_DESCENDANT, axis: 'self' };

function combine(type: Traits['type'], operands: readonly Expression[], own: number = Uses.Nothing): Traits {
  const uses = operands.reduce((bits, operand) => bits | operand.uses, own);
  return { type, uses, depth: 1 + deepest(operands) };
}

function deepest(expressions: readonly Expression[]): number {
  return expressions.reduce((depth, expression) => Math.max(depth, expression.depth), 0);
}

export function traitsOf(form: ExpressionForm): Traits {
  switch (form.kind) {
    case 'literal':
      return combine(typeof form.value === 'number' ? 'number' : 'string', []);
    case 'variable':
      return combine('variable', []);
    case 'call':
      return combine(form.callee.returns, form.args, form.callee.uses);
    case 'negation':
      return combine('number', [form.operand]);
    case 'or':
    case 'and':
    case 'union':
      return combine(form.kind === 'union' ? 'nodes' : 'boolean', form.operands);
    case 'relation':
    case 'arithmetic':
      return combine(form.kind === 'relation' ? 'boolean' : 'number', [form.left, form.right]);
    case 'filter':
      return { type: 'nodes', uses: form.source.uses, depth: 1 + deepest([form.source, ...form.predicates]) };
    case 'path': {
      const { origin, steps } = form;
      const inner = steps.flatMap(({ predicates }) => predicates).concat(typeof origin === 'string' ? [] : origin);
      const uses = typeof origin === 'object' ? origin.uses : origin === 'root' ? Uses.Nothing : Uses.Node;
      return { type: 'nodes', uses, depth: Math.min(steps.length + 1, MAX_NESTED_STEPS) + deepest(inner) };
    }
  }
}

/** Whether a predicate may depend on where a node stands among the others. */
export function isPositional({ type, uses }: Expression): boolean {
  return type === 'number' || type === 'variable' || (uses & (Uses.Position | Uses.Size)) !== 0;
}

export function isReverse(axis: Axis): boolean {
  return axis.startsWith('ancestor') || axis.startsWith('preceding');
}

/** Whether a step leads from a node to at most one. */
export function leadsToOne({ axis, predicates }: Step): boolean {
  const picksOne = ({ type, uses }: Expression): boolean =>
    type === 'number' && (uses & (Uses.Node | Uses.Position)) === 0;
  return axis === 'parent' || axis === 'self' || predicates.some(picksOne);
}

function isPlain({ axis, test, predicates }: Step, like: Step): boolean {
  return axis === like.axis && test.kind === 'node' && predicates.length === 0;
}

/** What `//` and the step after it come to, without a list of every node on the way. */
function joinDescent(step: Step): Step[] {
  if (step.axis === 'attribute') return [{ ...ANY_DESCENDANT, test: { kind: '*' } }, step];
  if (step.axis !== 'child') return [ANY_DESCENDANT, step];
  if (!step.predicates.some(isPositional)) return [{ ...step, axis: 'descendant' }];
  return [{ axis: 'descendant', test: step.test, predicates: [] }, PARENT, step];
}

export function simplifySteps(written: readonly Step[]): Step[] {
  const steps: Step[] = [];
  for (const step of written) {
    if (isPlain(step, SELF)) continue;
    const last = steps.at(-1);
    if (last !== undefined && isPlain(last, ANY_DESCENDANT)) steps.splice(-1, 1, ...joinDescent(step));
    else steps.push(step);
  }
  return steps;
}

/** A query on a template that starts by going down goes into its content. */
export function outermostOrigin(written: readonly Step[]): Origin {
  const first = written.find((step) => !isPlain(step, SELF)) ?? SELF;
  return first.axis === 'child' || first.axis === 'descendant' || isPlain(first, ANY_DESCENDANT)
    ? 'interior'
    : 'context';
}

/** `(.//a)[1]` is `descendant::a[1]`, which stops at the first. */
export function simplifyFilter(source: Expression, predicates: readonly Expression[]): ExpressionForm {
  if (source.kind === 'path' && typeof source.origin === 'string' && source.steps.length === 1) {
    const [step] = source.steps;
    const countsForward = isReverse(step.axis);
    const steps = [{ ...step, predicates: [...step.predicates, ...predicates], countsForward }];
    if (!countsForward || !step.predicates.some(isPositional)) return { kind: 'path', origin: source.origin, steps };
  }
  return { kind: 'filter', source, predicates };
}
