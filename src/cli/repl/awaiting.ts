import type { REPLEval, REPLServer } from 'node:repl';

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
