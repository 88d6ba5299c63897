import { UsageError } from '../../util/errors.js';
import type { RowRange } from '../inspect/listing.js';
import type { QueryLanguage, RowPlace } from '../inspect/views.js';

/** The parameters of a question. An empty one counts as absent. */
export class QuestionParameters {
  constructor(private readonly values: Readonly<Record<string, string | undefined>>) {}

  text(name: string): string | undefined {
    return this.values[name] || undefined;
  }

  number(name: string): number {
    return Number(this.match(name, /^\d{1,15}$/, 'a whole number'));
  }

  place(name: string): RowPlace {
    const [position, index] = this.match(name, /^\d{1,15}\.\d{1,9}$/, 'a position and an index, such as 12.0').split(
      '.',
    );
    return [Number(position), Number(index)];
  }

  get query(): string {
    return this.match('query', /\S/, 'a CSS selector or an XPath expression');
  }

  get language(): QueryLanguage | undefined {
    if (this.text('language') === undefined) return undefined;
    return this.match('language', /^(?:css|xpath)$/, 'css or xpath') as QueryLanguage;
  }

  get range(): RowRange {
    if (this.text('before') === 'end') return { before: 'end' };
    if (this.text('before') !== undefined) return { before: this.place('before') };
    return this.text('after') === undefined ? {} : { after: this.place('after') };
  }

  private match(name: string, pattern: RegExp, expected: string): string {
    const value = this.text(name) ?? '';
    if (!pattern.test(value)) throw new UsageError(`The address should give "${name}" as ${expected}.`);
    return value;
  }
}
