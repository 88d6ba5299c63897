/** The formats that can take one item at a time: each item's text stands between an opening and a closing. */
import type { Batches, Content, Document, Format } from './exporter.js';
import type { Remarks } from './warnings.js';

/** Where and how items join a file. It is plain data, because a resume reads it back from a receipt. */
export interface Frame {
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
  readonly frame: Frame;
}

export abstract class FramedFormat implements Format {
  /** Throws `Unfit` as `open` does. */
  abstract inspect(old: Content): Promise<Inspection>;

  /** Must depend on the item alone: a resume tells its own bytes from others' by rendering them again. */
  protected abstract render(item: string, remarks: Remarks): string;

  /** The text of each item. The first one of all brings the frame's opening with it. */
  texts(items: readonly string[], frame: Frame, isStart: boolean, remarks: Remarks): string[] {
    return items.map((item, index) => {
      const before = isStart && index === 0 ? frame.opening + frame.beforeFirst : frame.beforeOthers;
      return before + this.render(item, remarks) + frame.afterEach;
    });
  }

  async open(old: Content): Promise<Document> {
    const { records, frame } = await this.inspect(old);
    return { records, write: (batches, remarks) => this.write(old, frame, batches, remarks) };
  }

  private async *write(
    old: Content,
    frame: Frame,
    batches: Batches,
    remarks: Remarks,
  ): AsyncGenerator<string | Buffer> {
    let left = frame.offset;
    for await (const chunk of old()) {
      yield chunk.subarray(0, left);
      left -= chunk.length;
      if (left <= 0) break;
    }
    let isStart = true;
    for await (const batch of batches()) {
      yield this.texts(batch, frame, isStart, remarks).join('');
      isStart = false;
    }
    yield endOf(frame, isStart);
  }
}

/** What makes a file valid after its last item. */
export function endOf(frame: Frame, isStart: boolean): string {
  return isStart ? frame.opening + frame.closing : frame.closing;
}
