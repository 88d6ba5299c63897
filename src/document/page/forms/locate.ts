/** Finds the form that a selector means. */
import { WeirError } from '../../../util/errors.js';
import { selectCss } from '../../css/select.js';
import { nearestHtmlAncestor } from '../../tree/ancestors.js';
import { formOwner } from '../../tree/form-controls.js';
import { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { nodeOfRef } from '../../tree/node-ref.js';
import { type NodeId, ROOT } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { checkQuery, describe } from '../arguments.js';
import { firstWithin, htmlElements } from '../elements.js';
import { isControl } from './controls.js';

const LISTED_FORMS = 5;

export interface LocatedForm {
  readonly form: NodeId;
  /** The control that the selector named, or `NONE`. */
  readonly control: NodeId;
}

export function describeForm(tree: Tree, form: NodeId): string {
  const attributes = ['id', 'name', 'method', 'action'].flatMap((name) => {
    const value = tree.attributeNamed(form, name);
    return value === null ? [] : ` ${name}=${describe(value)}`;
  });
  return `<form${attributes.join('')}>`;
}

/** The first form that the selected elements are or belong to, else hold, else lie in. */
function formAmong(tree: Tree, selected: readonly NodeId[]): LocatedForm {
  for (const node of selected) {
    if (tree.isHtml(node, Name.Form)) return { form: node, control: NONE };
    if (isControl(tree, node) && formOwner(tree, node) !== NONE) return { form: formOwner(tree, node), control: node };
  }
  const others = selected.filter((node) => !isControl(tree, node) && !tree.isHtml(node, Name.Template));
  const around = others.map((node) => nearestHtmlAncestor(tree, node, Name.Form));
  return {
    form: [firstWithin(tree, others, Name.Form), ...around].find((form) => form !== NONE) ?? NONE,
    control: NONE,
  };
}

export function locateForm(tree: Tree, css: string | undefined, url: string): LocatedForm {
  if (css !== undefined) checkQuery(css);
  const located = formAmong(tree, css === undefined ? [ROOT] : selectCss(tree, [ROOT], css).map(nodeOfRef));
  if (located.form !== NONE) return located;
  const forms = htmlElements(tree, Name.Form);
  if (forms.length === 0)
    throw new WeirError(`There is no form${css === undefined ? '' : ` to match "${css}"`} on ${url}.`);
  const listed = forms
    .slice(0, LISTED_FORMS)
    .map((one) => describeForm(tree, one))
    .join(', ');
  const more = forms.length > LISTED_FORMS ? ` and ${forms.length - LISTED_FORMS} more` : '';
  throw new WeirError(`No form matches "${css}" on ${url}. It has ${listed}${more}.`);
}
