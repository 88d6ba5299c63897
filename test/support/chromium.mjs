import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const CHROMIUM = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find((file) => existsSync(file));

/** A browser that can reach nothing but loopback, whatever the pages that it is given point to. */
export async function launchChromium() {
  const { chromium } = await import('playwright-core');
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath: CHROMIUM, args });
}
