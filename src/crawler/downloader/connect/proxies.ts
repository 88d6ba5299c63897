import { UsageError } from '../../../util/errors.js';
import { type Endpoint, endpointOf, withoutBrackets } from './addresses.js';
import { HostList } from './host-list.js';

const DEFAULT_PORTS: ReadonlyMap<string, number> = new Map([
  ['http:', 80],
  ['https:', 443],
  ...['socks:', 'socks4:', 'socks4a:', 'socks5:', 'socks5h:'].map((scheme) => [scheme, 1080] as const),
]);

export interface ProxyServer extends Endpoint {
  /** With its credentials, so never for a message. */
  readonly url: URL;
  readonly isSocks: boolean;
}

/** Takes a URL, or a host and port, which mean an HTTP proxy. */
export function parseProxy(written: string): ProxyServer | undefined {
  const text = written.trim();
  const url = URL.parse(!text.includes('://') && /[:.]/.test(text) ? `http://${text}` : text);
  const defaultPort = url === null ? undefined : DEFAULT_PORTS.get(url.protocol);
  if (url === null || defaultPort === undefined || url.hostname === '') return undefined;
  // A "/", "?" or "#" in a password ends the host early, and would turn the user's name into one.
  if (`${url.pathname}${url.search}${url.hash}`.includes('@')) return undefined;
  const port = url.port === '' ? defaultPort : Number(url.port);
  return { url, host: withoutBrackets(url.hostname), port, isSocks: url.protocol.startsWith('socks') };
}

/** The lower-case name wins, as in curl. */
function readVariable(environment: NodeJS.ProcessEnv, name: string): { name: string; value: string } | undefined {
  return [name, name.toUpperCase()]
    .map((spelling) => ({ name: spelling, value: environment[spelling]?.trim() ?? '' }))
    .find(({ value }) => value !== '');
}

function readProxy(environment: NodeJS.ProcessEnv, scheme: string): ProxyServer | undefined {
  const variable = readVariable(environment, `${scheme}_proxy`) ?? readVariable(environment, 'all_proxy');
  if (variable === undefined) return undefined;
  const proxy = parseProxy(variable.value);
  if (proxy !== undefined) return proxy;
  throw new UsageError(
    `${variable.name} must be a URL such as http://host:8080 or socks5://host:1080, with any password ` +
      'percent-encoded. To ignore it, pass -s proxy=off.',
  );
}

/** An HTTP proxy is given plain HTTP as whole URLs, since most allow a tunnel to port 443 only. */
export function isForwarded(url: URL, proxy: ProxyServer | undefined): proxy is ProxyServer & { isSocks: false } {
  return proxy?.isSocks === false && url.protocol === 'http:';
}

export type ProxyChoice = (url: URL) => ProxyServer | undefined;

export function proxyChoice(setting: string, environment: NodeJS.ProcessEnv): ProxyChoice {
  if (setting !== 'env') {
    const proxy = setting === 'off' ? undefined : parseProxy(setting);
    return () => proxy;
  }
  const [plain, secure] = [readProxy(environment, 'http'), readProxy(environment, 'https')];
  const direct = new HostList(readVariable(environment, 'no_proxy')?.value.split(/[\s,]+/) ?? []);
  return (url) => (direct.has(endpointOf(url)) ? undefined : url.protocol === 'https:' ? secure : plain);
}
