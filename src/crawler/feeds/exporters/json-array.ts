import { parseOrNot } from '../../../util/json.js';
import { inertJson } from '../../../util/printable.js';
import { type FileContent, AppendError } from './exporter.js';
import { FramedExporter, type Inspection, isBlank, readUtf8 } from './framed.js';

/** Checks a JSON array of any size. It finds the commas between members, and parses a stretch of them at a time. */
class ArrayScanner {
  records: number = 0;
  /** The bytes up to the end of the last member that was parsed, or else of the opening bracket. */
  offset: number = 0;
  place: 'before' | 'inside' | 'after' = 'before';
  private unparsed: string = '';
  private depth: number = 0;
  private isInString: boolean = false;
  private isEscaped: boolean = false;

  take(text: string): void {
    if (this.place === 'before') this.takeOpening(text);
    else if (this.place === 'inside') this.takeMembers(text);
    else if (!isBlank(text)) throw new AppendError('it has more text after its array.');
  }

  private takeOpening(text: string): void {
    const start = text.indexOf('[') + 1;
    const lead = start === 0 ? text : text.slice(0, start);
    if (!isBlank(lead.replace('[', '')))
      throw new AppendError("it isn't a JSON array. If it has an item on each line, end its name with .jsonl.");
    this.offset += Buffer.byteLength(lead);
    if (start === 0) return;
    this.place = 'inside';
    this.take(text.slice(start));
  }

  private takeMembers(text: string): void {
    let lastComma = -1;
    for (let at = 0; at < text.length; at++) {
      const char = text[at];
      if (this.isEscaped) this.isEscaped = false;
      else if (char === '"') this.isInString = !this.isInString;
      else if (this.isInString) this.isEscaped = char === '\\';
      else if (char === ',' && this.depth === 0) lastComma = at;
      else if (char === '[' || char === '{') this.depth++;
      else if (char === ']' && this.depth === 0) return this.takeClosing(text, at);
      else if (char === ']' || char === '}') this.depth--;
    }
    if (lastComma === -1) {
      this.unparsed += text;
    } else {
      this.parse(this.unparsed + text.slice(0, lastComma));
      this.unparsed = text.slice(lastComma);
    }
  }

  private takeClosing(text: string, bracket: number): void {
    const stretch = this.unparsed + text.slice(0, bracket);
    this.parse(stretch);
    this.offset -= stretch.length - stretch.trimEnd().length;
    this.place = 'after';
    this.take(text.slice(bracket + 1));
  }

  /** Each stretch but the first starts with its comma, so a stand-in member goes before it. */
  private parse(stretch: string): void {
    const standIn = this.records === 0 ? '' : '0';
    const members = parseOrNot(`[${standIn}${stretch}]`);
    if (!Array.isArray(members)) throw new AppendError("it isn't valid JSON.");
    this.records += members.length - standIn.length;
    this.offset += Buffer.byteLength(stretch);
  }
}

export class JsonArray extends FramedExporter {
  protected render(item: string): string {
    return inertJson(item);
  }

  async inspect(old: FileContent): Promise<Inspection> {
    const scanner = new ArrayScanner();
    for await (const text of readUtf8(old)) scanner.take(text);
    const { records, place } = scanner;
    if (place === 'inside') throw new AppendError('its array is cut short: it has no closing bracket.');
    const start = place === 'before' ? { offset: 0, opening: '[' } : { offset: scanner.offset, opening: '' };
    const beforeFirst = records === 0 ? '\n' : ',\n';
    return { records, frame: { ...start, beforeFirst, beforeOthers: ',\n', afterEach: '', closing: '\n]\n' } };
  }
}
