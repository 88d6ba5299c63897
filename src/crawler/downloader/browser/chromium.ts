/** Finds Chromium, and keeps it off the network. Rendering and `weir compare` share this. */
import { statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome.exe'];
const ON_A_MAC = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

export const OFFLINE_FLAGS: readonly string[] = [
  // No name and no address resolves, so neither a page nor the browser itself can reach anything.
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  // WebRTC sends UDP without asking the resolver. Chromium's builds differ in the name of the switch.
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-gpu',
];

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The program that the `chromium` setting or `CHROME_PATH` names, or else one on the `PATH`. */
export function findChromium(setting: string | null): { readonly path: string } | { readonly problem: string } {
  const { CHROME_PATH, PATH = '' } = process.env;
  const onPath = (names: readonly string[]): string[] =>
    PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const named = setting ?? (CHROME_PATH || null);
  const path = (named === null ? [...onPath(PROGRAMS), ...ON_A_MAC] : [named, ...onPath([named])]).find(isFile);
  if (path !== undefined) return { path: resolve(path) };
  if (named === null) return { problem: 'there is none on the PATH, and the chromium setting names none' };
  return { problem: `${setting === null ? 'CHROME_PATH' : 'the chromium setting'} names ${named}, which is not there` };
}
