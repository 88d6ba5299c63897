/** JSON as sites write it in their pages. The text is mended into strict JSON, and never evaluated. */
import { parseOrNot } from '../../../util/json.js';

const ESCAPABLE = /["\\/bfnrt]|u[\da-fA-F]{4}/y;
const SPECIAL_IN_STRING = /["\\\0-\x1f]/g;
const WRAPPER = /<!\[CDATA\[|\]\]>|<!--|-->/y;
const SPACE = /\s/;

function lengthAt(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex - at : 0;
}

class Mender {
  private at: number = 0;

  constructor(
    private readonly text: string,
    /** Whether `<!--` hides what follows it, or only wraps it, as it did for the first browsers. */
    private readonly hasHtmlComments: boolean,
  ) {}

  /** The text's values as the members of one array. */
  run(): string {
    const { text } = this;
    let json = '';
    let depth = 0;
    let owesComma = false;
    for (this.skipFiller(); this.at < text.length; this.skipFiller()) {
      const char = text[this.at++];
      if (char === ',' || (char === ';' && depth === 0)) {
        owesComma = true;
        continue;
      }
      const closes = char === '}' || char === ']';
      if (owesComma && !closes && json !== '') json += ',';
      json += char === '"' ? this.restOfString() : char;
      depth += closes ? -1 : char === '{' || char === '[' ? 1 : 0;
      owesComma = closes && depth === 0;
      // Without this, "1 2" would become 12.
      if (SPACE.test(text[this.at] ?? '') || text[this.at] === '/') json += ' ';
    }
    return `[${json}]`;
  }

  private skipFiller(): void {
    const { text } = this;
    for (;;) {
      const { at } = this;
      if (SPACE.test(text[at] ?? '')) this.at++;
      else if (text.startsWith('/*', at)) this.skipPast('*/');
      else if (text.startsWith('<!--', at) && this.hasHtmlComments) this.skipPast('-->');
      else if (text.startsWith('//', at)) this.skipLineComment();
      else this.at += lengthAt(WRAPPER, text, at);
      if (this.at === at) return;
    }
  }

  /** A minifier may have joined `//<![CDATA[` and the value into one line. */
  private skipLineComment(): void {
    const opener = lengthAt(/\/\/[ \t]*<!\[CDATA\[/y, this.text, this.at);
    if (opener > 0) this.at += opener;
    else this.skipPast('\n');
  }

  private skipPast(closer: string): void {
    const end = this.text.indexOf(closer, this.at + 2);
    this.at = end === -1 ? this.text.length : end + closer.length;
  }

  private restOfString(): string {
    const { text } = this;
    let json = '"';
    for (;;) {
      SPECIAL_IN_STRING.lastIndex = this.at;
      const special = SPECIAL_IN_STRING.exec(text)?.index ?? text.length;
      json += text.slice(this.at, special);
      this.at = special + 1;
      if (special === text.length) return json;
      if (text[special] === '"') return `${json}"`;
      json += text[special] === '\\' ? this.restOfEscape() : JSON.stringify(text[special]).slice(1, -1);
    }
  }

  /** JavaScript's `\'` and `\x41` mean what they do there. Any other stray backslash is text. */
  private restOfEscape(): string {
    const { text, at } = this;
    const length = lengthAt(ESCAPABLE, text, at) || lengthAt(/x[\da-fA-F]{2}/y, text, at);
    this.at += length;
    if (length > 0) return `\\${text.slice(at, this.at).replace('x', 'u00')}`;
    return text[at] === "'" ? '' : '\\\\';
  }
}

function mended(text: string, hasHtmlComments: boolean): unknown[] | null {
  return (parseOrNot(new Mender(text, hasHtmlComments).run()) as unknown[] | undefined) ?? null;
}

/** The values in `text`, of which there may be none or several, or `null` if it can't be read. */
export function parseLooseJson(text: string): unknown[] | null {
  const strict = parseOrNot(text);
  if (strict !== undefined) return [strict];
  const values = mended(text, true);
  const mayBeWrapped = (values === null || values.length === 0) && text.includes('<!--') && text.includes('{');
  return mayBeWrapped ? mended(text, false) : values;
}
