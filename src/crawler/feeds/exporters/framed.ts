/** The formats that can take one item at a time: each item's text stands between an opening and a closing. */
import { openText } from '../../../document/encoding/text-file.js';
import { AppendError, type AppendTarget, type Batches, type Exporter, type FileContent } from './exporter.js';
import type { Warnings } from './warnings.js';

/** Where and how items join a file. It is plain data, because a resume reads it back from a checkpoint. */
export interface Framing {
  /** The bytes of old content that stay. What follows them is only the old closing. */
  readonly offset: number;
  readonly opening: string;
  readonly beforeFirst: string;
  readonly beforeOthers: string;
  readonly afterEach: string;
  readonly closing: string;
}

export interface Inspection {
  readonly records: number;
  readonly frame: Framing;
}

export abstract class FramedExporter implements Exporter {
  /** Throws `AppendError` as `open` does. */
  abstract inspect(old: FileContent): Promise<Inspection>;

  /** Must depend on the item alone: a resume tells its own bytes from others' by rendering them again. */
  protected abstract render(item: string, warnings: Warnings): string;

  /** The text of each item. The first one of all brings the frame's opening with it. */
  texts(items: readonly string[], frame: Framing, isStart: boolean, warnings: Warnings): string[] {
    return items.map((item, index) => {
      const before = isStart && index === 0 ? frame.opening + frame.beforeFirst : frame.beforeOthers;
      return before + this.render(item, warnings) + frame.afterEach;
    });
  }

  async open(old: FileContent): Promise<AppendTarget> {
    const { records, frame } = await this.inspect(old);
    return { records, write: (batches, warnings) => this.write(old, frame, batches, warnings) };
  }

  private async *write(
    old: FileContent,
    frame: Framing,
    batches: Batches,
    warnings: Warnings,
  ): AsyncGenerator<string | Buffer> {
    let left = frame.offset;
    for await (const chunk of old()) {
      yield chunk.subarray(0, left);
      left -= chunk.length;
      if (left <= 0) break;
    }
    let isStart = true;
    for await (const batch of batches()) {
      yield this.texts(batch, frame, isStart, warnings).join('');
      isStart = false;
    }
    yield endOf(frame, isStart);
  }
}

/** What makes a file valid after its last item. */
export function endOf(frame: Framing, isStart: boolean): string {
  return isStart ? frame.opening + frame.closing : frame.closing;
}

/** Keeps a byte order mark, so that lengths add up to the content's. */
export async function* readUtf8(content: FileContent): AsyncGenerator<string> {
  const { encoding, texts } = await openText(content());
  for await (const text of texts) {
    if (encoding !== 'utf-8') throw new AppendError('it is in UTF-16. Save it as UTF-8.');
    yield text;
  }
}

export function isBlank(text: string): boolean {
  return !/[^\t\n\r \ufeff]/.test(text);
}
