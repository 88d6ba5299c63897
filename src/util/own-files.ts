/** A file of this package, by its path from the root. This module is two folders down, in the source and in the build. */
export function ownFile(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}

/** The address of the public surface, for the layers below it that give it to users' code. */
export const SURFACE: string = new URL('../index.js', import.meta.url).href;
