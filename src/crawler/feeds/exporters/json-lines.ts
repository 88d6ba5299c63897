import { parseOrNot } from '../../../util/json.js';
import { inertJson } from '../../../util/printable.js';
import { type FileContent, AppendError } from './exporter.js';
import { FramedExporter, type Inspection, isBlank, readUtf8 } from './framed.js';

function isJson(line: string): boolean {
  return parseOrNot(line.trim()) !== undefined;
}

export class JsonLines extends FramedExporter {
  protected render(item: string): string {
    return inertJson(item);
  }

  /** Parses the first and last lines only: they show another format, and a file that was cut short. */
  async inspect(old: FileContent): Promise<Inspection> {
    let records = 0;
    let offset = 0;
    let last = '';
    let unended = '';
    const count = (line: string): void => {
      if (isBlank(line)) return;
      if (records++ === 0 && !isJson(line))
        throw new AppendError("its first line isn't a JSON value, so it isn't JSON Lines.");
      last = line;
    };
    for await (const text of readUtf8(old)) {
      offset += Buffer.byteLength(text);
      const lines = text.split('\n');
      lines[0] = unended + lines[0];
      unended = lines.pop() ?? '';
      for (const line of lines) count(line);
    }
    count(unended);
    if (records > 0 && !isJson(last))
      throw new AppendError("its last line is cut short, or isn't JSON. Remove that line.");
    const afterEach = last.endsWith('\r') ? '\r\n' : '\n';
    const opening = isBlank(unended) ? '' : '\n';
    return { records, frame: { offset, opening, beforeFirst: '', beforeOthers: '', afterEach, closing: '' } };
  }
}
