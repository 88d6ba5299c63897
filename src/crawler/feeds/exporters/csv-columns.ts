import { escapeFormula } from './csv-cells.js';

type Spelling = (name: string) => string;

const asIs: Spelling = (name) => name;
const plain: Spelling = (name) => name.toWellFormed();
const escaped: Spelling = (name) => escapeFormula(plain(name));
const tidied: Spelling = (name) => name.trim().normalize().toLowerCase();

/**
 * The column of each field that the header has. No two fields share one. It tries the heading that would be written
 * now, and then looser ones: a spreadsheet may drop an apostrophe, and a person may change case and spaces.
 */
export function matchColumns(
  columns: readonly string[],
  fields: readonly string[],
  escapesFormulas: boolean,
): Map<string, number> {
  const places = new Map<string, number>();
  const match = (ofField: Spelling, ofColumn: Spelling): void => {
    const taken = new Set(places.values());
    const free = new Map(
      columns.flatMap((name, index) => (taken.has(index) ? [] : [[ofColumn(name), index] as const])),
    );
    for (const field of fields) {
      const index = free.get(ofField(field));
      if (index === undefined || places.has(field)) continue;
      places.set(field, index);
      free.delete(ofField(field));
    }
  };
  for (const spelling of escapesFormulas ? [escaped, plain] : [plain, escaped]) match(spelling, asIs);
  match(tidied, tidied);
  return places;
}
