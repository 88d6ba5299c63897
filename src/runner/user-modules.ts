import { createJiti, type Jiti } from 'jiti';

let loader: Promise<Jiti> | undefined;

async function createLoader(): Promise<Jiti> {
  // Loaded by address, because the public surface is above this layer.
  const weir: unknown = await import(new URL('../index.js', import.meta.url).href);
  return createJiti(import.meta.url, { virtualModules: { 'weir-crawler': weir }, interopDefault: false });
}

/** Imports a user's TypeScript or JavaScript file, in which `weir-crawler` is the weir that is running. */
export async function importUserModule(file: string): Promise<Readonly<Record<string, unknown>>> {
  return (await (loader ??= createLoader())).import<Record<string, unknown>>(file);
}
