/** Decides which pages become dictionaries. */
import { RecentMap } from '../../util/recent-map.js';
import { contentTypeOf, type StoredResponse } from '../model/response.js';
import { canBeDictionary, Dictionary, ENCODER_BYTES } from './body-codec.js';

const LEAST_DICTIONARY_BYTES = 1024;
/** At its level, zstd looks no further back than this. */
const MOST_DICTIONARY_BYTES = 2 * 1024 * 1024;
/** For all dictionaries in use, with their encoders. */
const MOST_BYTES = 64 * 1024 * 1024;
/** A site keeps its dictionary until this many pages in a row have come from others. */
const IDLE_PAGES = 1024;
const REMEMBERED_SITES = 4096;
/** A dictionary is replaced after so many pages. An untypical one then does little harm, and so does a damaged one. */
const LIFETIMES: readonly number[] = [16, 128, 1024];
const TEXT_TYPE = /^text\/|html|xml|json|javascript/i;

export interface SiteDictionary {
  readonly dictionary: Dictionary;
  /** No body that needs it may be stored before this resolves. */
  readonly stored: Promise<unknown>;
}

interface Entry extends SiteDictionary {
  readonly generation: number;
  pagesLeft: number;
  lastUse: number;
}

/** Names the pages that are likely to share their markup with this one. An error page or a binary file has none. */
export function nameSite(response: Pick<StoredResponse, 'url' | 'status' | 'headers'>): string | undefined {
  const { url, status } = response;
  const [type] = (contentTypeOf(response) ?? 'text/html').split(';', 1);
  return status === 200 && TEXT_TYPE.test(type) ? `${url.split('/', 3)[2]} ${type}` : undefined;
}

function weigh(content: Uint8Array): number {
  // The encoder has a copy of its own.
  return 2 * content.length + ENCODER_BYTES;
}

/** A site's second page becomes the dictionary of those after it, so a site with one page costs only its name. */
export class SiteDictionaries {
  private readonly seen: RecentMap<true> = new RecentMap(REMEMBERED_SITES);
  /** The one used last comes last. */
  private readonly entries: Map<string, Entry> = new Map();
  private bytes: number = 0;
  private pages: number = 0;

  constructor(private readonly store: (dictionary: Dictionary) => Promise<unknown>) {}

  /** The dictionary for a body, which may be made of that body. */
  choose(site: string, hash: string, body: Uint8Array): SiteDictionary | undefined {
    if (body.length < LEAST_DICTIONARY_BYTES) return undefined;
    this.pages++;
    const entry = this.entries.get(site);
    const fits = body.length <= MOST_DICTIONARY_BYTES && canBeDictionary(body);
    if (entry !== undefined) {
      this.remove(site, entry);
      const isOutgrown = body.length > 4 * entry.dictionary.content.length;
      if (!fits || (entry.pagesLeft > 0 && !isOutgrown)) return this.use(site, entry);
    } else if (this.seen.get(site) === undefined) {
      this.seen.set(site, true);
      return undefined;
    }
    if (!fits || !this.makeRoom(weigh(body))) return entry && this.use(site, entry);
    const dictionary = new Dictionary(hash, Buffer.from(body));
    const generation = Math.min((entry?.generation ?? -1) + 1, LIFETIMES.length - 1);
    const stored = this.store(dictionary);
    return this.use(site, { dictionary, stored, generation, pagesLeft: LIFETIMES[generation], lastUse: 0 });
  }

  private use(site: string, entry: Entry): Entry {
    entry.pagesLeft--;
    entry.lastUse = this.pages;
    this.entries.set(site, entry);
    this.bytes += weigh(entry.dictionary.content);
    return entry;
  }

  private remove(site: string, entry: Entry): void {
    this.entries.delete(site);
    this.bytes -= weigh(entry.dictionary.content);
  }

  /** A busy site is never displaced, or a crawl that takes many sites in turn would make an encoder for each page. */
  private makeRoom(bytes: number): boolean {
    for (const [site, entry] of this.entries) {
      if (this.pages - entry.lastUse < IDLE_PAGES) break;
      this.remove(site, entry);
    }
    return this.bytes + bytes <= MOST_BYTES;
  }
}
