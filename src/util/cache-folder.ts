import { mkdirSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { isAbsolute, join, sep } from 'node:path';

/**
 * The folder that keeps compiled code, since compiling takes longer than most commands do to run. What is there gets run,
 * and may hold passwords, so there is none unless the folder is the user's alone.
 */
export function openCacheFolder(): string | undefined {
  try {
    const { XDG_CACHE_HOME = '' } = process.env;
    const folder = join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache'), 'weir');
    // Anyone can make a folder there, and swap it for another after the check.
    if ([tmpdir(), realpathSync(tmpdir())].some((shared) => folder.startsWith(shared + sep))) return undefined;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { uid, mode } = statSync(folder);
    // Windows has no such owners or modes, and a user's home is private there.
    return process.getuid === undefined || (uid === process.getuid() && (mode & 0o077) === 0) ? folder : undefined;
  } catch {
    return undefined;
  }
}
