import { asciiLowerCase } from '../../util/ascii.js';
import { keepOnly } from '../css/select.js';
import { alreadyDecoded, type Decoded, toUtf8 } from '../encoding/decode.js';
import { encodingOfLabel } from '../encoding/labels.js';
import { type FragmentContext, parseHtml } from '../html/parser.js';
import type { Request } from '../request/request.js';
import { Name } from '../tree/known-names.js';
import { Namespace } from '../tree/layout.js';
import { namePattern } from '../tree/node-pattern.js';
import { ROOT } from '../tree/records.js';
import { Source } from '../tree/source.js';
import type { Tree } from '../tree/tree.js';
import { parseXml } from '../xml/parser.js';
import { isXml } from './format.js';
import type { ParseOptions } from './options.js';
import { type ElementSearch, scan, type Sighting } from './scan.js';
import { UrlResolver } from './url-resolver.js';

/** What one call on a page or a form gave. */
export interface MadeRequests {
  readonly call: 'follow' | 'followAll' | 'submit';
  readonly requests: readonly Request[];
}

const NO_HEADERS = [] as const;
const BASES: ElementSearch<string> = { name: Name.Base, read: (attribute) => attribute('href') };

function contextOf(fragment: ParseOptions['fragment']): FragmentContext | undefined {
  if (fragment === undefined || fragment === false) return undefined;
  // A template takes any content, table rows included.
  const name = fragment === true ? 'template' : asciiLowerCase(fragment);
  return { name, namespace: name === 'svg' ? Namespace.Svg : name === 'math' ? Namespace.MathMl : Namespace.Html };
}

export function searchTree<Value>(tree: Tree, { name, read }: ElementSearch<Value>): Sighting<Value>[] {
  const sightings: Sighting<Value>[] = [];
  const pattern = namePattern(name);
  const end = tree.end(ROOT);
  for (let node = tree.nextFit(ROOT, end, pattern); node < end; node = tree.nextFit(node + 1, end, pattern)) {
    // SVG and XML have scripts too.
    const isNamed = name === Name.Script || tree.isHtml(node, name);
    const value = isNamed ? read((attribute) => tree.attributeNamed(node, attribute)) : null;
    if (value !== null) sightings.push({ value, text: tree.textContent(node) });
  }
  return sightings;
}

/** A page's input and what is made from it, each when it is first needed. */
export class Content {
  /** Set once something has needed the text. */
  decodedSoFar: Decoded | undefined;
  /** Set once something has needed the tree. */
  treeSoFar: Tree | undefined;
  /** Set by whoever wants to know of the requests that are made from the page. */
  madeRequests: MadeRequests[] | undefined;
  /** Set in a crawl, where one call's requests could fill the heap before the first is yielded. */
  maxRequests: number = Infinity;
  /** The response's headers, with those of one name kept apart. */
  headerLines: readonly (readonly [name: string, value: string])[] = NO_HEADERS;
  /** Set where the text will be checked for damage, which is cheapest while it is decoded. */
  isChecked: boolean = false;
  /** In milliseconds since 1970. */
  readonly fetchedAt: number;
  private knownSource: Source | undefined;
  private knownUrls: UrlResolver | undefined;

  constructor(
    readonly input: Uint8Array | string,
    readonly url: string,
    readonly options: ParseOptions,
    private readonly renderedFrom?: string,
  ) {
    const { fetchedAt = Date.now() } = options;
    this.fetchedAt = typeof fetchedAt === 'number' ? fetchedAt : new Date(fetchedAt).getTime();
  }

  get decoded(): Decoded {
    const { input } = this;
    return (this.decodedSoFar ??=
      typeof input === 'string' ? alreadyDecoded(this.source.bytes) : toUtf8(input, this.options, this.isChecked));
  }

  get source(): Source {
    const { input } = this;
    return (this.knownSource ??=
      typeof input === 'string'
        ? Source.fromString(input.startsWith('\ufeff') ? input.slice(1) : input)
        : Source.fromUtf8(this.decoded.utf8));
  }

  /** The tree that queries see. */
  get tree(): Tree {
    if (this.treeSoFar !== undefined) return this.treeSoFar;
    const { only } = this.options;
    const tree = only === undefined ? this.parse() : keepOnly(this.parse(), only);
    tree.owner = this;
    return (this.treeSoFar = tree);
  }

  /** The tree with nothing left out. Under `only` it is built for the caller alone, since keeping it would undo the saving. */
  get wholeTree(): Tree {
    return this.options.only === undefined ? this.tree : this.parse();
  }

  get urls(): UrlResolver {
    if (this.knownUrls !== undefined) return this.knownUrls;
    // Text has lost its encoding, but the caller may know what the site expects in its URLs.
    const encoding =
      typeof this.input === 'string' ? (encodingOfLabel(this.options.encoding) ?? 'utf-8') : this.decoded.urlEncoding;
    const { url, renderedFrom } = this;
    const base = this.search(BASES).at(0)?.value;
    return (this.knownUrls = new UrlResolver(url, base, renderedFrom ?? encoding, renderedFrom !== undefined));
  }

  /** Searches the whole page, and builds no tree for it if the tokens can tell. */
  search<Value>(search: ElementSearch<Value>): Sighting<Value>[] {
    const { only, fragment, scripting: ownMode = false } = this.options;
    const scripting = search.scripting ?? ownMode;
    const hasTree = this.treeSoFar !== undefined && only === undefined && scripting === ownMode;
    const canScan = !hasTree && contextOf(fragment) === undefined && !this.isXml;
    const scanned = canScan ? scan(this.source, search, scripting) : null;
    return scanned ?? searchTree(scripting === ownMode ? this.wholeTree : this.parse(scripting), search);
  }

  private get isXml(): boolean {
    return isXml(this.source.bytes, this.options.contentType);
  }

  private parse(scripting = this.options.scripting): Tree {
    const context = contextOf(this.options.fragment);
    if (context === undefined && this.isXml) return parseXml(this.source);
    return parseHtml(this.source, { scripting, context });
  }
}

/** The page of a tree that queries see. */
export function contentOf(tree: Tree): Content {
  return tree.owner as Content;
}
