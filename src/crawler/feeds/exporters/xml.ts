import sax from 'sax';
import { type FileContent, AppendError } from './exporter.js';
import { FramedExporter, type Inspection, isBlank, readUtf8 } from './framed.js';
import type { Warnings } from './warnings.js';
import { xmlOf } from './xml-item.js';

const OPENING = '<?xml version="1.0" encoding="utf-8"?>\n<items>\n';
const SEPARATORS = { beforeFirst: '', beforeOthers: '', afterEach: '\n' };

/** Checks a document of any size, and finds its root's end tag. */
class RootScanner {
  private readonly parser: sax.SAXParser = sax.parser(true);
  private records: number = 0;
  private depth: number = 0;
  private isSelfClosing: boolean = false;
  /** Where the root's `</items>` or `/>` starts, in characters. */
  private rootEnd: number | undefined;
  /** The text from the latest tag on, and how much came before it. */
  private tail: string = '';
  private charsBefore: number = 0;
  private bytesBefore: number = 0;

  constructor() {
    const { parser } = this;
    parser.onerror = ({ message }) => {
      throw new AppendError(`it isn't well-formed XML, at line ${parser.line + 1}: ${message.split('\n')[0]}.`);
    };
    parser.onprocessinginstruction = ({ name, body }) => {
      const encoding = /encoding\s*=\s*["']([^"']*)/.exec(body)?.[1];
      if (name === 'xml' && encoding !== undefined && !/^utf-?8$/i.test(encoding))
        throw new AppendError(`it declares the encoding ${encoding}. Save it as UTF-8.`);
    };
    parser.onopentag = ({ name, isSelfClosing }) => {
      if (this.depth === 0) this.openRoot(name, isSelfClosing);
      if (this.depth++ === 1) this.records++;
    };
    parser.onclosetag = () => {
      if (--this.depth > 0) return;
      this.rootEnd = this.isSelfClosing ? parser.position - '/>'.length : parser.startTagPosition - 1;
    };
  }

  take(text: string): void {
    this.tail += text;
    this.parser.write(text);
    const keptFrom = this.rootEnd ?? this.parser.startTagPosition - 1;
    if (!(keptFrom > this.charsBefore)) return;
    this.bytesBefore += Buffer.byteLength(this.tail.slice(0, keptFrom - this.charsBefore));
    this.tail = this.tail.slice(keptFrom - this.charsBefore);
    this.charsBefore = keptFrom;
  }

  finish(): Inspection {
    const { records, tail, bytesBefore: offset } = this;
    if (offset === 0 && isBlank(tail))
      return { records, frame: { ...SEPARATORS, offset, opening: OPENING, closing: '</items>\n' } };
    if (this.rootEnd === undefined) throw new AppendError('it is cut short: it has no closing </items>.');
    this.parser.close();
    const ends = this.isSelfClosing
      ? { opening: '>\n', closing: `</items>${tail.slice('/>'.length)}` }
      : { opening: '', closing: tail };
    return { records, frame: { ...SEPARATORS, offset, ...ends } };
  }

  private openRoot(name: string, isSelfClosing: boolean): void {
    if (this.rootEnd !== undefined) throw new AppendError('it has more than one root element.');
    if (name !== 'items') throw new AppendError(`its root element is <${name}>, not <items>.`);
    this.isSelfClosing = isSelfClosing;
  }
}

export class Xml extends FramedExporter {
  protected render(item: string, warnings: Warnings): string {
    return xmlOf(item, warnings);
  }

  async inspect(old: FileContent): Promise<Inspection> {
    const scanner = new RootScanner();
    for await (const text of readUtf8(old)) scanner.take(text);
    return scanner.finish();
  }
}
