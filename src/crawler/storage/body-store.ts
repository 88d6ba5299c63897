import { setImmediate } from 'node:timers/promises';
import {
  type CodecThread,
  Dictionary,
  hashOfBody,
  packBody,
  packBodySync,
  readDictionaryHash,
  unpackBody,
} from './body-codec.js';
import { addChecksum, stripChecksum } from './checksum.js';
import { SiteDictionaries } from './site-dictionaries.js';

/** The part of keyv that the cache uses. A read or a write that fails must throw. */
export interface ByteStore {
  get(key: string): Promise<Buffer | undefined>;
  set(key: string, value: Buffer): Promise<unknown>;
  delete(key: string): Promise<unknown>;
}

/** Reads the same values as a `ByteStore`, at once. */
export type ReadSync = (key: string) => Buffer | undefined;

export const BODY_PREFIX = 'body:';
export const DICTIONARY_PREFIX = 'dict:';

/** Enough for all that one crawl has in use at a time. A decoder has a copy of its dictionary. */
const MOST_DICTIONARY_BYTES = 48 * 1024 * 1024;
const DECODER_BYTES = 32 * 1024;
const BYTES_PER_TURN = 8 * 1024 * 1024;

/** Bodies by their SHA-256, each packed against a dictionary of its site. What fails its checksum is missing. */
export class BodyStore {
  private readonly sites: SiteDictionaries = new SiteDictionaries((dictionary) => this.putDictionary(dictionary));
  /** The one used last comes last. */
  private readonly dictionaries: Map<string, Dictionary> = new Map();
  private dictionaryBytes: number = 0;
  private readonly underWay: Map<string, Promise<void>> = new Map();
  private readonly packBody: (body: Uint8Array, dictionary?: Dictionary) => Buffer | Promise<Buffer>;
  private bytesSinceTurn: number = 0;

  constructor(
    private readonly bytes: ByteStore,
    private readonly readSync?: ReadSync,
    thread: CodecThread = 'libuv',
  ) {
    this.packBody = thread === 'own' ? packBodySync : packBody;
  }

  /** A damaged copy is written over, which mends it for every run that shares it. */
  put(hash: string, body: Uint8Array, site: string | undefined): Promise<void> {
    return this.putOnce(hash, () => this.pack(hash, body, site));
  }

  /** Takes a body that was packed with no dictionary. */
  putPacked(hash: string, packed: Uint8Array): Promise<void> {
    return this.putOnce(hash, () => Promise.resolve(packed));
  }

  async get(hash: string): Promise<Buffer | undefined> {
    const packed = await this.getPacked(hash);
    return packed && this.unpack(packed);
  }

  getPacked(hash: string): Promise<Buffer | undefined> {
    return this.read(BODY_PREFIX + hash);
  }

  /** As `get`, and waits for nothing unless `unpack` does. */
  getSync<Body>(hash: string, unpack: (packed: Buffer, dictionary?: Dictionary) => Body): Body | undefined {
    const key = BODY_PREFIX + hash;
    const packed = stripChecksum(key, this.readSync?.(key));
    if (packed === undefined) return undefined;
    const needed = readDictionaryHash(packed);
    if (needed === undefined) return unpack(packed);
    const dictionary = this.recall(needed) ?? this.remember(needed, this.readSync?.(DICTIONARY_PREFIX + needed));
    return dictionary && unpack(packed, dictionary);
  }

  /** Gives nothing if the body's dictionary is missing. */
  async unpack(packed: Buffer): Promise<Buffer | undefined> {
    const needed = readDictionaryHash(packed);
    const dictionary = needed === undefined ? undefined : await this.getDictionary(needed);
    if (needed !== undefined && dictionary === undefined) return undefined;
    const body = unpackBody(packed, dictionary);
    await this.countUnfreed(body.length);
    return body;
  }

  /** Packs a body anew, so that it no longer needs its dictionary. Tells whether the body could be read. */
  async repack(hash: string): Promise<boolean> {
    const packed = await this.getPacked(hash);
    const body = packed && (await this.unpack(packed));
    if (packed === undefined || body === undefined) return false;
    // Bodies that shared a dictionary are alike, so one of them becomes the next.
    await this.write(BODY_PREFIX + hash, await this.pack(hash, body, readDictionaryHash(packed)));
    return true;
  }

  /** Gives nothing for a body that is sound. */
  async findDamage(hash: string): Promise<string | undefined> {
    const key = BODY_PREFIX + hash;
    const value = await this.bytes.get(key);
    if (value === undefined) return 'its body is gone';
    const packed = stripChecksum(key, value);
    const body = packed && (await this.unpack(packed));
    if (packed === undefined || body !== undefined)
      return body !== undefined && hashOfBody(body) === hash ? undefined : 'its body fails its checksum';
    const isGone = (await this.bytes.get(`${DICTIONARY_PREFIX}${readDictionaryHash(packed)}`)) === undefined;
    return `the dictionary of its body ${isGone ? 'is gone' : 'fails its checksum'}`;
  }

  private putOnce(hash: string, pack: () => Promise<Uint8Array>): Promise<void> {
    let put = this.underWay.get(hash);
    if (put === undefined) {
      put = this.putIfMissing(hash, pack).finally(() => this.underWay.delete(hash));
      this.underWay.set(hash, put);
    }
    return put;
  }

  private async putIfMissing(hash: string, pack: () => Promise<Uint8Array>): Promise<void> {
    const present = await this.getPacked(hash);
    const needed = present && readDictionaryHash(present);
    if (needed === undefined ? present !== undefined : (await this.getDictionary(needed)) !== undefined) return;
    await this.write(BODY_PREFIX + hash, await pack());
  }

  /** Stores the dictionary that it packs against, and leaves the body to the caller. */
  private async pack(hash: string, body: Uint8Array, site: string | undefined): Promise<Buffer> {
    const chosen = site === undefined ? undefined : this.sites.choose(site, hash, body);
    if (chosen === undefined) return this.packBody(body);
    await chosen.stored;
    return chosen.dictionary.hash === hash ? chosen.dictionary.header : this.packBody(body, chosen.dictionary);
  }

  /** A dictionary never needs another, so processes that write at once can't make two bodies need each other. */
  private async putDictionary({ hash, content }: Dictionary): Promise<void> {
    await this.write(DICTIONARY_PREFIX + hash, await this.packBody(content));
  }

  private async getDictionary(hash: string): Promise<Dictionary | undefined> {
    const known = this.recall(hash);
    if (known !== undefined) return known;
    const value = await this.bytes.get(DICTIONARY_PREFIX + hash);
    return this.recall(hash) ?? this.remember(hash, value);
  }

  private recall(hash: string): Dictionary | undefined {
    const dictionary = this.dictionaries.get(hash);
    if (dictionary === undefined) return undefined;
    this.dictionaries.delete(hash);
    this.dictionaries.set(hash, dictionary);
    return dictionary;
  }

  private remember(hash: string, value: Buffer | undefined): Dictionary | undefined {
    const packed = stripChecksum(DICTIONARY_PREFIX + hash, value);
    if (packed === undefined) return undefined;
    const dictionary = new Dictionary(hash, unpackBody(packed));
    this.dictionaryBytes += dictionary.content.length + DECODER_BYTES;
    for (const old of this.dictionaries.values()) {
      if (this.dictionaryBytes <= MOST_DICTIONARY_BYTES) break;
      this.dictionaries.delete(old.hash);
      this.dictionaryBytes -= old.content.length + DECODER_BYTES;
    }
    this.dictionaries.set(hash, dictionary);
    return dictionary;
  }

  /** A loop over local pages waits for nothing else, and zstd's buffers are freed only when the event loop turns. */
  private countUnfreed(bytes: number): Promise<void> | undefined {
    if ((this.bytesSinceTurn += bytes) < BYTES_PER_TURN) return undefined;
    this.bytesSinceTurn = 0;
    return setImmediate();
  }

  private async read(key: string): Promise<Buffer | undefined> {
    return stripChecksum(key, await this.bytes.get(key));
  }

  private write(key: string, content: Uint8Array): Promise<unknown> {
    return this.bytes.set(key, addChecksum(key, content));
  }
}
