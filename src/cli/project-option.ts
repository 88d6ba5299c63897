/** `--project DIR` runs a command in that folder, so that a spider finds its own files. */
import { existsSync, statSync } from 'node:fs';
import { isAbsolute, resolve, sep } from 'node:path';
import { UsageError } from '../util/errors.js';

/** The arguments that name a file to write or to read, and those that may name something else. */
const PATHS = ['output', 'overwrite', 'changes', 'report', 'file', 'files', 'dir'];
const PATHS_IF_THERE = ['spider', 'spiders', 'source'];
/** Standard input or output, and URLs. */
const NO_PATH = /^(?:$|-(?::|$)|[a-z][\w+.:-]+:\/\/|postgres(?:ql)?:)/i;

/** The paths on the command line stay relative to the folder in which they were typed. */
export function enterProject(argv: Record<string, unknown>): void {
  if (typeof argv.project !== 'string') return;
  const [from, project] = [process.cwd(), resolve(argv.project)];
  if (!['weir.config.ts', 'spiders'].some((name) => existsSync(resolve(project, name))))
    throw new UsageError(
      `--project takes a folder with a weir.config.ts or a spiders folder, and ${project} has neither.`,
    );
  for (const name of [...PATHS, ...PATHS_IF_THERE].filter((each) => each in argv)) {
    const anchor = (path: unknown): unknown => {
      if (typeof path !== 'string' || NO_PATH.test(path) || isAbsolute(path)) return path;
      const isPath = PATHS.includes(name) || (existsSync(path) && statSync(path).isFile() && path.includes('.'));
      return isPath ? (from.endsWith(sep) ? from : from + sep) + path : path;
    };
    argv[name] = Array.isArray(argv[name]) ? argv[name].map(anchor) : anchor(argv[name]);
  }
  argv.project = project;
  process.chdir(project);
}
