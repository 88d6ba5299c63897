/** weir's own engine, and the libraries that the user's project has installed. None is a dependency of weir. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createJiti } from 'jiti';
import { parse } from '../../document/page/page.js';
import { messageOf } from '../../util/errors.js';
import { VERSION } from '../../util/version.js';
import { type QueryEngine, type Found, inProcess } from './engine.js';

/** The nodes of domhandler, which cheerio and htmlparser2 share. */
interface DomNode {
  readonly type: string;
  readonly name?: string;
  readonly data?: string;
  readonly attribs?: Record<string, string>;
  readonly children?: readonly DomNode[];
}

interface NhpNode {
  readonly nodeType: number;
  readonly rawTagName: string;
  readonly attributes: Record<string, string>;
  readonly text: string;
  readonly childNodes: readonly NhpNode[];
  querySelectorAll(selector: string): NhpNode[];
}

/** What is used of each package. */
interface Packages {
  cheerio: { load(html: string, options: object): { root(): { find(selector: string): { toArray(): DomNode[] } } } };
  htmlparser2: { parseDocument(html: string): DomNode };
  'css-select': { selectAll(selector: string, root: DomNode): DomNode[] };
  'node-html-parser': { parse(html: string, options: object): NhpNode };
}

type Load = <Name extends keyof Packages>(name: Name) => Promise<Packages[Name] & { readonly version: string }>;

/** Its message is for the user. */
export class Unavailable extends Error {}

const TEXT_NODE = 3;

export const WEIR: QueryEngine = inProcess(
  'weir',
  VERSION,
  (page, selector) => [...parse(page, { contentType: 'text/html; charset=utf-8' }).css(selector)],
  (element) => ({
    tag: element.tag ?? '',
    attributes: element.attrs,
    text: element.xpath('string()').get() ?? '',
    ownText: element.getAll(':scope::text').join(''),
  }),
);

/** Read from the nodes, because a library's own getter may add to it: node-html-parser's turns `<br>` into a line. */
function readTexts<Node>(
  children: readonly Node[],
  open: (node: Node) => string | readonly Node[],
): Pick<Found, 'text' | 'ownText'> {
  let text = '';
  for (let pending = children.toReversed(), node; (node = pending.pop()) !== undefined;) {
    const content = open(node);
    if (typeof content === 'string') text += content;
    else for (const child of content.toReversed()) pending.push(child);
  }
  return {
    text,
    ownText: children
      .map(open)
      .filter((content) => typeof content === 'string')
      .join(''),
  };
}

function describeDomNode({ name = '', attribs = {}, children = [] }: DomNode): Found {
  // A root here is a template's content, which is no part of its text in the DOM.
  const texts = readTexts(children, (node) =>
    node.type === 'text' ? (node.data ?? '') : node.type === 'root' ? [] : (node.children ?? []),
  );
  return { tag: name, attributes: attribs, ...texts };
}

function describeNhpNode({ rawTagName: tag, attributes, childNodes }: NhpNode): Found {
  return {
    tag,
    attributes,
    ...readTexts(childNodes, (node) => (node.nodeType === TEXT_NODE ? node.text : node.childNodes)),
  };
}

function createLoader(root: string): Load {
  return async <Name extends keyof Packages>(name: Name) => {
    let folder = root;
    while (!existsSync(join(folder, 'node_modules', name, 'package.json'))) {
      if (folder === dirname(folder)) throw new Unavailable(`${name} is not installed in this project`);
      folder = dirname(folder);
    }
    try {
      const manifest = readFileSync(join(folder, 'node_modules', name, 'package.json'), 'utf8');
      // jiti only finds the file. Node loads it, so that it runs as it does for its users.
      const module = (await import(createJiti(join(folder, '_')).esmResolve(name))) as { default?: object };
      const { version } = JSON.parse(manifest) as { version: string };
      return { ...module.default, ...module, version } as unknown as Packages[Name] & { version: string };
    } catch (error) {
      throw new Unavailable(`${name} could not be loaded: ${messageOf(error)}`);
    }
  };
}

/** By name, what opens each library as it is installed at or above `root`. */
export function librariesAt(root: string): Record<string, () => Promise<QueryEngine>> {
  const load = createLoader(root);
  return {
    async cheerio() {
      const cheerio = await load('cheerio');
      // As in weir, so that <noscript> holds elements.
      const options = { scriptingEnabled: false };
      const select = (page: Buffer, selector: string): DomNode[] =>
        cheerio.load(page.toString(), options).root().find(selector).toArray();
      return inProcess('cheerio', cheerio.version, select, describeDomNode);
    },
    async htmlparser2() {
      const [parser, css] = [await load('htmlparser2'), await load('css-select')];
      const select = (page: Buffer, selector: string): DomNode[] =>
        css.selectAll(selector, parser.parseDocument(page.toString()));
      return inProcess('htmlparser2', parser.version, select, describeDomNode);
    },
    async 'node-html-parser'() {
      const parser = await load('node-html-parser');
      // By default it also reads <pre> and <noscript> as text.
      const options = { blockTextElements: { script: true, style: true } };
      const select = (page: Buffer, selector: string): NhpNode[] =>
        parser.parse(page.toString(), options).querySelectorAll(selector);
      return inProcess('node-html-parser', parser.version, select, describeNhpNode);
    },
  };
}
