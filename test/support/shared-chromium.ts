import { CHROMIUM, LAUNCH_OPTIONS } from './chromium.mjs';

/** Starts the one browser that `launchChromium()` connects to. */
export async function setup() {
  if (CHROMIUM === undefined) return undefined;
  const { chromium } = await import('playwright-core');
  const server = await chromium.launchServer({ ...LAUNCH_OPTIONS, host: '127.0.0.1' });
  process.env.SHARED_CHROMIUM = server.wsEndpoint();
  return () => server.close();
}
