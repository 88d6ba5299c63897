import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const CHROMIUM = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find((file) => existsSync(file));

/** A browser that can reach nothing but loopback, whatever the pages that it is given point to. */
export const LAUNCH_OPTIONS = {
  executablePath: CHROMIUM,
  args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
};

/** Connects to the browser that a whole tier shares, if there is one. Then `close()` closes only the caller's tabs. */
export async function launchChromium() {
  const { chromium } = await import('playwright-core');
  const endpoint = process.env.SHARED_CHROMIUM;
  return endpoint === undefined ? chromium.launch(LAUNCH_OPTIONS) : chromium.connect(endpoint);
}
