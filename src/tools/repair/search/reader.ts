/** Reads a query's results as its spider does: the first or all, as text, as links or as a table. */
import { selectFirstCss } from '../../../document/css/select.js';
import { findFileSource } from '../../../document/page/download.js';
import { firstWithin } from '../../../document/page/elements.js';
import { controlsOf } from '../../../document/page/forms/controls.js';
import { listImages } from '../../../document/page/images.js';
import { hrefOf, type LinkOptions } from '../../../document/page/links.js';
import type { Page } from '../../../document/page/page.js';
import { Selection, SelectionList } from '../../../document/page/selection.js';
import { readTable } from '../../../document/page/table.js';
import { Name } from '../../../document/tree/known-names.js';
import { NONE } from '../../../document/tree/layout.js';
import { isAttributeRef, nodeOfRef, type NodeRef, stringValue } from '../../../document/tree/node-ref.js';
import type { NodeId } from '../../../document/tree/records.js';
import type { Tree } from '../../../document/tree/tree.js';
import { WeirError } from '../../../util/errors.js';
import { originOf } from '../../../util/urls.js';
import type { Language } from '../../why/steps.js';
import { type QueryResult, runQuery, type SpiderQuery } from '../recording/query.js';
import { listAttributes } from '../selectors/page-text.js';
import { type Example, onlyNodes, type QueryPlace } from './evidence.js';

const STRING_FUNCTIONS =
  /^(?:\s*(?:string|normalize-space|number|count|boolean|translate|substring(?:-before|-after)?)\(\s*)+/;
/** What stands for an element that has no text. */
const CONTENT_ATTRIBUTES = ['src', 'value', 'content', 'alt', 'href'];

/** Takes `normalize-space(//h1)` apart, into what comes before its path, the path, and the rest. */
function splitCall(text: string): [lead: string, path: string, rest: string] {
  const lead = STRING_FUNCTIONS.exec(text)?.[0] ?? '';
  if (lead === '') return ['', text, ''];
  let depth = 0;
  for (const { 0: token, index } of text.slice(lead.length).matchAll(/"[^"]*"|'[^']*'|[()[\],]/g)) {
    if (depth === 0 && (token === ',' || token === ')'))
      return [lead, text.slice(lead.length, lead.length + index), text.slice(lead.length + index)];
    depth += token === '(' || token === '[' ? 1 : token === ')' || token === ']' ? -1 : 0;
  }
  return ['', text, ''];
}

/** Without its origin if that is the page's own, since a site may move. */
export function spellLink(page: Page, href: string): string {
  const url = page.content.urls.link(href);
  if (url === null) return href;
  const origin = originOf(page.url);
  return url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
}

export function nameAttribute(page: Page, ref: NodeRef): string {
  return listAttributes(page.tree, nodeOfRef(ref)).find((attribute) => attribute.ref === ref)?.name ?? '';
}

/** A link may be a whole card, whose price changes. Its heading then stands for it, or else its longest part. */
function readCaption(tree: Tree, link: NodeId): string {
  const whole = new Selection(tree, link);
  const heading = whole.css('h1, h2, h3, h4, h5, h6').at(0)?.text();
  const parts = whole.xpath('.//text()').map((text) => text.text());
  return heading ?? parts.sort((a, b) => b.length - a.length).at(0) ?? whole.text();
}

export class ResultReader {
  readonly language: Language;
  readonly takes: SpiderQuery['takes'];
  /** Its text without the XPath functions around it. */
  readonly current: string;
  /** The query whose texts this runs. A method that takes no selector is stood in for by CSS. */
  private readonly runs: Pick<SpiderQuery, 'method' | 'options'>;
  private readonly known: WeakMap<Page, Map<QueryResult, string>> = new WeakMap();

  constructor(
    readonly query: SpiderQuery,
    /** Links are read by their text, for a site whose URLs have changed. */
    readonly readsLinkText: boolean = false,
  ) {
    const { method, text, reads } = query;
    this.language = method === 'xpath' ? 'xpath' : 'css';
    this.current = this.unwrap(text);
    this.runs = text === '' && method !== 'links' && method !== 'form' ? { method: 'css', options: undefined } : query;
    const isList = method === 'links' || reads.has('table') || (method === 'xpath' && /^\s*count\(/.test(text));
    this.takes = isList ? 'each' : query.takes;
  }

  unwrap(text: string): string {
    return this.language === 'xpath' ? splitCall(text)[1] : text;
  }

  wrap(path: string): string {
    const [lead, , rest] = this.language === 'xpath' ? splitCall(this.query.text) : ['', '', ''];
    return lead + path + rest;
  }

  join(paths: readonly string[]): string {
    return paths.join(this.language === 'css' ? ', ' : ' | ');
  }

  /** The results that the spider would use. */
  run(path: string, { page, scope }: QueryPlace): readonly QueryResult[] {
    try {
      // To stop at the first result saves most of a search's time.
      if (this.query.method === 'css' && this.isFirstOnly && scope.length === 1 && !isAttributeRef(scope[0]))
        return [selectFirstCss(page.tree, scope, path)].filter((ref) => ref !== NONE);
      return this.narrow(runQuery(path === '' ? this.query : this.runs, path, page, scope));
    } catch (error) {
      if (error instanceof WeirError) return [];
      throw error;
    }
  }

  count(path: string, { page, scope }: QueryPlace): number {
    return path === '' ? 0 : runQuery(this.runs, path, page, scope).length;
  }

  readOldResults({ call, before }: Example): readonly QueryResult[] {
    const { text, substitute = text } = this.query;
    return this.unwrap(substitute) === substitute ? this.narrow(call.found) : this.run(this.unwrap(substitute), before);
  }

  readOldValues(example: Example): string[] {
    const { text, substitute = text } = this.query;
    return this.read(example.before.page, this.readOldResults(example), substitute);
  }

  /** `path` is what found the results. Blank values are left out. */
  read(page: Page, results: readonly QueryResult[], path: string): string[] {
    if (results.length === 0) return [];
    const { method, options, reads } = this.query;
    if (method === 'links')
      return page.links({ ...(options as LinkOptions), within: path || undefined }).map((url) => spellLink(page, url));
    if (reads.has('images'))
      return listImages(page.tree, new SelectionList(page.tree, results).nodes).map((url) => spellLink(page, url));
    if (reads.has('table')) return this.readCells(page, results);
    const values = results.map((result) => this.readOne(page, result)).filter((value) => /\S/.test(value));
    if (this.takes === 'joined') return values.length === 0 ? [] : [values.join(' ')];
    return reads.has('link') && reads.size === 1 ? [...new Set(values)] : values;
  }

  /** Whether a result is a link, which has a text beside its URL. */
  isLink(page: Page, result: NodeRef): boolean {
    if (isAttributeRef(result)) return nameAttribute(page, result) === 'href';
    return page.tree.isElement(result) && (this.query.reads.has('link') || this.query.attributes.has('href'));
  }

  private narrow(results: readonly QueryResult[]): readonly QueryResult[] {
    return this.isFirstOnly ? results.slice(0, 1) : results;
  }

  private get isFirstOnly(): boolean {
    return this.takes === 'first' && this.query.children.size === 0;
  }

  private readCells({ tree }: Page, results: readonly QueryResult[]): string[] {
    const table = firstWithin(tree, new SelectionList(tree, onlyNodes(results)).nodes, Name.Table);
    try {
      return table === NONE
        ? []
        : readTable(tree, table, {})
            .flatMap((row) => Object.values(row))
            .filter((cell) => cell !== '');
    } catch (error) {
      if (error instanceof WeirError) return [];
      throw error;
    }
  }

  private readOne(page: Page, result: QueryResult): string {
    let values = this.known.get(page);
    if (values === undefined) this.known.set(page, (values = new Map<QueryResult, string>()));
    let value = values.get(result);
    if (value === undefined)
      values.set(result, (value = typeof result === 'string' ? result : this.readNode(page, result)));
    return value;
  }

  private readNode(page: Page, ref: NodeRef): string {
    const { tree } = page;
    const { method, reads, attributes } = this.query;
    const node = nodeOfRef(ref);
    if (method === 'matches') return 'true';
    if (method === 'form')
      return (
        controlsOf(tree, node)
          .flatMap((control) =>
            tree.attributeNamed(control, 'type') === 'hidden' ? [] : (tree.attributeNamed(control, 'name') ?? []),
          )
          .sort()
          .join(' ') ||
        (tree.attributeNamed(node, 'action') ?? 'form')
      );
    if (this.readsLinkText) return tree.isElement(node) && hrefOf(tree, node) !== null ? readCaption(tree, node) : '';
    const selection = new Selection(tree, ref);
    if (reads.has('price')) return String(selection.price()?.amount ?? '');
    if (reads.has('date')) return selection.date() ?? '';
    if (isAttributeRef(ref) || !tree.isElement(node)) {
      const value = stringValue(tree, ref);
      return reads.has('link') || (isAttributeRef(ref) && /^(?:href|src)$/.test(nameAttribute(page, ref)))
        ? spellLink(page, value)
        : value;
    }
    const source = reads.has('file') ? findFileSource(selection) : undefined;
    const href = reads.has('link') ? (source ?? hrefOf(tree, node)) : undefined;
    if (href === null) return '';
    const parts = [...attributes].map((name) => tree.attributeNamed(node, name) ?? '');
    if (href !== undefined) parts.unshift(spellLink(page, href));
    if (parts.length > 0) return (reads.has('text') ? [...parts, selection.text()] : parts).join('\n');
    const text = selection.text();
    // A spider that only asks whether the element is there has no use for its text.
    if (text !== '' || reads.has('text')) return text;
    return CONTENT_ATTRIBUTES.map((name) => tree.attributeNamed(node, name)).find(Boolean) ?? `<${tree.tagName(node)}>`;
  }
}
