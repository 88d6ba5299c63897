/** What the step names is on the page, but not where the query looks. */
import type { Selection } from '../../document/page/selection.js';
import { words } from '../../util/ascii.js';
import { cssName } from './spelling.js';
import type { QueryHint, FailingStep } from './stop.js';

const SHOWN_ANCESTORS = 4;
const NEEDS_A_USER = /^:(?:hover|focus|active|visited|target|modal|popover-open|user-)/i;
const ENDS_A_PARAGRAPH = /^(?:div|p|ul|ol|dl|table|h[1-6]|pre|form|section|article|aside|figure|blockquote|hr)$/;
const TABLE_PART = /^(?:tbody|thead|tfoot|tr|td|th)$/;

function addressOf(element: Selection): string {
  const names: string[] = [];
  for (let at: Selection | null = element; at !== null && names.length < SHOWN_ANCESTORS; at = at.parent) {
    const [className = ''] = words(at.attrs.class ?? '');
    names.unshift(`${at.tag ?? 'text'}${className === '' ? '' : `.${cssName(className)}`}`);
  }
  return names.join(' > ');
}

/** The same lead, by way of a child called `name`. */
function through(name: string, { isCss, step }: FailingStep): string {
  return isCss ? ` > ${name}${step.lead}` : `/${name}${step.lead}`;
}

function tableHints(stop: FailingStep): QueryHint[] {
  const { page, step } = stop;
  if (!stop.moves || page.tree.isXml) return [];
  const isInserted = page.css('tbody').length > (page.source.match(/<tbody[\s/>]/gi)?.length ?? 0);
  const message = isInserted
    ? 'The parser inserted a <tbody> between the table and its rows, as browsers do. The source has none there.'
    : 'The rows are in a <tbody>, and not directly in the table.';
  const hints = stop.previous === undefined ? [] : stop.mendedBy({ lead: through('tbody', stop) }, message);
  const name = step.test.kind === 'tag' ? step.test.name.toLowerCase() : '';
  if (hints.length > 0 || !TABLE_PART.test(name)) return hints;
  const wasDropped = page.css(name).length === 0 && new RegExp(`<${name}[\\s/>]`, 'i').test(page.source);
  return wasDropped ? [{ message: `The source has <${name}> tags, but the parser drops them outside a <table>.` }] : [];
}

function repairHints(stop: FailingStep): QueryHint[] {
  const { test, before, lead } = stop.step;
  if (stop.page.tree.isXml || stop.previous === undefined || !stop.moves || /[+~]|::/.test(lead)) return [];
  if (test.kind !== 'tag' || !ENDS_A_PARAGRAPH.test(test.name)) return [];
  const parents = stop.find(before);
  if (!parents.every(({ tag }) => tag === 'p') || !parents.some(({ next }) => next?.tag === test.name)) return [];
  const message = `A <p> can't hold a <${test.name}>: the parser ends the paragraph there, as browsers do.`;
  return stop.mendedBy({ lead: stop.isCss ? ' + ' : '/following-sibling::' }, message);
}

function leadHints(stop: FailingStep): QueryHint[] {
  const { isCss, step, previous } = stop;
  const lead = step.lead.trim();
  if (!isCss && previous === undefined && (lead === '' || lead === '/'))
    return stop.mendedBy({ lead: '//' }, 'The path starts at the top of the page. "//" looks at any depth.');
  if (lead === '>' || lead === '/')
    return stop.mendedBy({ lead: isCss ? ' ' : '//' }, `It is further down, and "${lead}" takes only children.`);
  if (lead === '+') return stop.mendedBy({ lead: ' ~ ' }, 'It is a later sibling, and "+" takes only the next.');
  return [];
}

/** `.card .sale` or `.card sale`, for `class="card sale"`. */
function sameElementHints(stop: FailingStep): QueryHint[] {
  const { test, lead } = stop.step;
  if (!stop.isCss || lead === '' || lead.trim() !== '' || (test.kind !== 'class' && test.kind !== 'tag')) return [];
  const message = 'That class is on the same element, and a space looks inside it.';
  return stop.mendedBy({ lead: '', text: `.${cssName(test.name)}` }, message);
}

function positionHints(stop: FailingStep, position: number): QueryHint[] {
  const { text } = stop.step;
  if (position === 0) return stop.mendedBy({ text: text.replace('0', '1') }, 'Positions count from 1.');
  const hints = stop.isCss
    ? stop.mendedBy({ text: text.replace('-child', '-of-type') }, '"-child" counts siblings of every tag.')
    : stop.mendedBy({ before: `(${stop.step.before})` }, 'A position counts within each parent, and not in the page.');
  return hints.length > 0 ? hints : [{ message: 'Nothing that was found so far is at that position.' }];
}

function textHints(stop: FailingStep): QueryHint[] {
  const message = 'The text is inside child elements, and this takes only what is directly in the element.';
  const hints = stop.mendedBy({ lead: stop.isCss ? ' ' : '//' }, message);
  if (hints.length > 0) return hints;
  for (const name of ['content', 'value', 'alt']) {
    const change = stop.isCss ? { text: `::attr(${name})` } : { lead: '/@', text: name };
    hints.push(...stop.mendedBy(change, `The element holds no text, but has the attribute "${name}".`));
  }
  return hints.length > 0 ? hints : [{ message: 'The element is empty. In a browser, a script may fill it.' }];
}

function attributeHints(stop: FailingStep): QueryHint[] {
  return stop.mendedBy({ lead: stop.isCss ? ' ' : '//@' }, 'The attribute is on an element inside this one.');
}

/** `div.price`, where the price is a `span`. */
function otherTagHints(stop: FailingStep): QueryHint[] {
  const { previous, step } = stop;
  if (previous?.test.kind !== 'tag' || stop.moves || !['class', 'id', 'attribute'].includes(step.test.kind)) return [];
  const start = previous.before + previous.lead;
  const tag = stop.find(`${start}*${step.text}`).at(0)?.tag;
  if (typeof tag !== 'string') return [];
  return stop.mendedBy({ before: start + tag }, `That is a <${tag}> here, and not a <${previous.text}>.`);
}

function elsewhereHints(stop: FailingStep): QueryHint[] {
  const { alone, step } = stop;
  if (['attribute-value-of', 'text-of', 'position'].includes(step.test.kind)) return [];
  const other = stop.find(alone).at(0);
  if (other === undefined || other.tag === null) return [];
  return [{ message: `${alone} is on the page, but elsewhere: at ${addressOf(other)}.` }];
}

export function placeHints(stop: FailingStep): QueryHint[] {
  const { test, text } = stop.step;
  if (stop.isCss && NEEDS_A_USER.test(text))
    return [{ message: `${text} needs a user or a script, so it never matches.` }];
  if (test.kind === 'position') return positionHints(stop, test.position);
  if (test.kind === 'text-of') return textHints(stop);
  if (test.kind === 'attribute-value-of') return attributeHints(stop);
  for (const find of [tableHints, repairHints, sameElementHints, leadHints, otherTagHints, elsewhereHints]) {
    const hints = find(stop);
    if (hints.length > 0) return hints;
  }
  return [];
}
