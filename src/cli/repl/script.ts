import { start, type REPLEval, type REPLServer } from 'node:repl';
import { PassThrough } from 'node:stream';
import { say } from '../terminal.js';
import { describeError, writeResult, writingTo } from './display.js';

/** Waits for a line that gives a promise. Else `fetch(url)` with no `await` would leave the next line the old page. */
export function awaitResults(server: REPLServer): void {
  const evaluate = server.eval;
  const awaiting: REPLEval = (code, context, file, done) => {
    evaluate.call(server, code, context, file, (error, result: unknown) => {
      if (!(result instanceof Promise)) return done(error, result);
      result.then(
        (value: unknown) => done(null, value),
        (reason: unknown) => done(reason instanceof Error ? reason : new Error(String(reason)), undefined),
      );
    });
  };
  Object.assign(server, { eval: awaiting });
}

const PROMPT = '> ';
/** Asks for the rest of a statement. It differs between versions of Node. */
const CONTINUATION = /^(?:\.+|\|) $/;
const RESULT = 'result';

/**
 * Runs lines as if each were typed once the one before had finished: a REPL that reads a pipe would run on past an
 * `await`. Stops at the first error, and says whether there was none.
 */
export async function runScript(
  lines: AsyncIterable<string> | Iterable<string>,
  prepare: () => void,
): Promise<boolean> {
  const input = new PassThrough();
  let hasFailed = false;
  let isMidStatement = false;
  let onPrompt = (): void => {};
  let shown: unknown;
  const writer = (value: unknown): string => {
    shown = value;
    return RESULT;
  };
  // Only what the REPL writes tells a result from what was thrown, and that it is ready for the next line.
  const output = writingTo((text) => {
    if (text.startsWith('Uncaught')) {
      hasFailed = true;
      say(describeError(shown));
    } else if (text === `${RESULT}\n`) writeResult(shown);
    else if (text === PROMPT || CONTINUATION.test(text)) {
      isMidStatement = text !== PROMPT;
      onPrompt();
    }
  });
  const server = start({ input, output, writer, prompt: PROMPT, terminal: false, useGlobal: true });
  awaitResults(server);
  prepare();
  for await (const line of lines) {
    if (line.trim() === '.exit') break;
    await new Promise<void>((resolve) => {
      onPrompt = resolve;
      input.write(`${line}\n`);
    });
    if (hasFailed) break;
  }
  if (isMidStatement) say('SyntaxError: The code ends in the middle of a statement.');
  const hasSucceeded = !hasFailed && !isMidStatement;
  server.close();
  return hasSucceeded;
}
