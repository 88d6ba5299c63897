/** Parses a script into its statements, as far as it can be parsed. */
import { createRequire } from 'node:module';
import type * as Acorn from 'acorn';

export type Statement = Acorn.Statement | Acorn.ModuleDeclaration;

/** After a syntax error, parsing goes on at the next statement that looks like data. */
const NEXT_DATA = /[;\n}]\s{0,200}(?=(?:(?:var|let|const) |(?:window|self|globalThis)[.[]))/g;
const MAX_ERRORS = 20;

let acorn: typeof Acorn | undefined;

export function parseStatements(source: string): Statement[] {
  acorn ??= createRequire(import.meta.url)('acorn') as typeof Acorn;
  // acorn adds each statement to this as it goes, so an error doesn't lose those before it.
  const program: Acorn.Program = { type: 'Program', sourceType: 'script', start: 0, end: 0, body: [] };
  const options = {
    allowReturnOutsideFunction: true,
    allowImportExportEverywhere: true,
    allowAwaitOutsideFunction: true,
  };
  for (let from = 0, errors = 0; errors < MAX_ERRORS; errors++) {
    try {
      acorn.parse(source.slice(from), { ...options, ecmaVersion: 'latest', program });
      break;
    } catch (error) {
      // The token that the error is at may itself begin the next statement.
      NEXT_DATA.lastIndex = from + Math.max(0, ((error as { pos?: number }).pos ?? 0) - 2);
      if (NEXT_DATA.exec(source) === null) break;
      from = NEXT_DATA.lastIndex;
    }
  }
  return program.body;
}
