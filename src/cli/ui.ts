import { Project } from '../crawler/executor/project.js';
import { loadContext } from '../tools/cache/open-store.js';
import { serveInspector } from '../tools/ui/server.js';
import { UsageError } from '../util/errors.js';
import { STOP_SIGNALS } from '../util/stop-signals.js';
import type { Arguments } from './arguments.js';
import { pairsOf } from './options.js';
import { print, say } from './terminal.js';

export async function runUi({ port, spider: nameOrFile, set, arg }: Arguments<'ui'>): Promise<void> {
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65_535))
    throw new UsageError('--port takes a whole number from 0 to 65535.');
  const [overrides, args] = [pairsOf('-s', set), pairsOf('-a', arg)];
  const { settings, spider: name, unloadable } = await loadContext(nameOrFile, overrides);
  // The store that the user means is the one in that spider's settings.
  if (unloadable !== undefined) throw unloadable;
  const workingFolder = process.cwd();
  const inspector = await serveInspector({
    port,
    workingFolder,
    root: Project.around(workingFolder).root,
    dataDir: settings.dataDir,
    overrides,
    args,
    spider: name === undefined || nameOrFile === undefined ? undefined : { name, nameOrFile },
  });
  const stopped = new Promise((resolve) => STOP_SIGNALS.forEach((signal) => process.once(signal, resolve)));
  print(inspector.url);
  say(`The inspector shows the store in ${settings.dataDir}. Open the address in a browser, and press Ctrl-C to stop.`);
  await stopped;
  await inspector.close();
}
