/** Groups items by their keys, as a database's hash join does: what doesn't fit in memory is split by the key's hash. */
import { groupBy } from '../../../util/group-by.js';
import { BlockFile } from './block-file.js';

const PARTITIONS = 256;
const MAX_BUFFERED_LENGTH = 4 * 2 ** 20;

export interface KeyedItem {
  /** An `unfetched` item is an `old` one whose page the new run could not fetch, or which its schema refused. */
  readonly side: 'new' | 'old' | 'unfetched';
  /** That of its request, in its own run. */
  readonly position: number;
  /** It has no tab and no line feed. */
  readonly key: string;
  readonly json: string;
}

/** FNV-1a. */
function hashOf(key: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return hash >>> 16;
}

function parseLine(line: string): KeyedItem {
  const [side, position, key, json] = line.split('\t');
  return { side: side as KeyedItem['side'], position: Number(position), key, json };
}

function groupByKey(items: readonly KeyedItem[]): Iterable<readonly KeyedItem[]> {
  return groupBy(items, ({ key }) => key).values();
}

export class Partitions {
  private readonly file: BlockFile;
  /** Each partition's blocks in the file. */
  private readonly blocks: number[][] = Array.from({ length: PARTITIONS }, () => []);
  private buffered: KeyedItem[] = [];
  private bufferedLength: number = 0;

  constructor(folder: string) {
    this.file = new BlockFile(folder);
  }

  add(item: KeyedItem): void {
    this.buffered.push(item);
    this.bufferedLength += item.key.length + item.json.length;
    if (this.bufferedLength > MAX_BUFFERED_LENGTH) this.spill();
  }

  /** The items of each key, in the order in which they came. The same items always give the same order of keys. */
  *groups(): Iterable<readonly KeyedItem[]> {
    if (this.file.length === 0) {
      yield* groupByKey(this.buffered);
      return;
    }
    this.spill();
    for (const blocks of this.blocks)
      yield* groupByKey(blocks.flatMap((block) => this.file.read(block).map(parseLine)));
  }

  close(): void {
    this.file.close();
  }

  private spill(): void {
    const lines = this.blocks.map((): string[] => []);
    for (const { side, position, key, json } of this.buffered)
      lines[hashOf(key) % PARTITIONS].push(`${side}\t${position}\t${key}\t${json}`);
    lines.forEach((block, at) => block.length > 0 && this.blocks[at].push(this.file.add(block)));
    this.buffered = [];
    this.bufferedLength = 0;
  }
}
