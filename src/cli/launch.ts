#!/usr/bin/env node
/** The `weir` command. It is bundled alone, and loads main.ts from the rest of the bundle. */
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { openCacheFolder } from '../util/cache-folder.js';
import { ownFile } from '../util/own-files.js';
import { BEFORE_FLAGS } from '../util/tuning.js';
import { CodeCache } from './code-cache.js';

/** The commands that run most of the code. */
const CACHED_COMMANDS: readonly string[] = ['crawl', 'reparse'];

const main = fileURLToPath(ownFile('dist/parts/main.cjs'));
const folder = CACHED_COMMANDS.includes(process.argv[2]) ? openCacheFolder() : undefined;
if (folder === undefined) createRequire(main)(main);
else {
  const cache = new CodeCache(folder);
  const saveAtExit = (status: number): void => (status === 0 ? cache.save() : undefined);
  process.once('exit', saveAtExit);
  process.once(BEFORE_FLAGS, () => (process.off('exit', saveAtExit), cache.save()));
  cache.load(main);
}
