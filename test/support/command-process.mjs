// Runs one weir command after another, each as if it had a process of its own. See command-pool.ts.
import { once } from 'node:events';
import { main } from '../../build/cli/run.js';
import { forgetUserModules } from '../../build/crawler/executor/user-modules.js';
import { forgetSecrets } from '../../build/util/masking.js';

/** As in src/cli/main.ts. */
const LINGER_MS = 1000;

const targets = [process, process.stdout, process.stderr];
const listenersOf = (target) =>
  target.eventNames().flatMap((event) => target.rawListeners(event).map((listener) => ({ target, event, listener })));

for (;;) {
  const [{ cwd, args, env, endMark }] = await once(process, 'message');
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv.splice(2, Infinity, ...args);
  const earlier = new Set(targets.flatMap(listenersOf).map(({ listener }) => listener));

  await main(args);

  // A command is over when nothing keeps its process alive. One that leaves something open ends this process too.
  const linger = setTimeout(() => process.exit(), LINGER_MS).unref();
  await once(process, 'beforeExit');
  clearTimeout(linger);
  // Standard input can be read only once.
  if (process.stdin.readableFlowing !== null || process.stdin.destroyed) break;

  for (const { target, event, listener } of targets.flatMap(listenersOf)) {
    if (earlier.has(listener)) continue;
    if (event === 'exit') listener.call(process, process.exitCode ?? 0);
    target.off(event, listener);
  }
  forgetUserModules();
  forgetSecrets();
  for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${process.exitCode ?? 0}\n`);
  process.exitCode = undefined;
}
