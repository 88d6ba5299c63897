import { UsageError } from '../../../util/errors.js';
import { RecentMap } from '../../../util/recent-map.js';
import type { DownloadRequest } from '../../model/queued-request.js';
import { type Endpoint, endpointOf, withoutBrackets } from './addresses.js';
import { HostList } from './host-list.js';

const PROXIES_REMEMBERED = 256;
const DEFAULT_PORTS: ReadonlyMap<string, number> = new Map([
  ['http:', 80],
  ['https:', 443],
  ...['socks:', 'socks4:', 'socks4a:', 'socks5:', 'socks5h:'].map((scheme) => [scheme, 1080] as const),
]);

export const PROXY_FORMS = 'a URL such as http://user:password@host:8080 or socks5://host:1080, or a list of such URLs';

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

type ProxyRequest = Pick<DownloadRequest, 'proxy' | 'proxyIndex'>;

export type ProxyChoice = (url: URL, request: ProxyRequest) => ProxyServer | undefined;

function chooseByEnvironment(environment: NodeJS.ProcessEnv): (url: URL) => ProxyServer | undefined {
  const [plain, secure] = [readProxy(environment, 'http'), readProxy(environment, 'https')];
  const direct = new HostList(readVariable(environment, 'no_proxy')?.value.split(/[\s,]+/) ?? []);
  return (url) => (direct.has(endpointOf(url)) ? undefined : url.protocol === 'https:' ? secure : plain);
}

/** A request's own proxy wins over the setting. */
export function proxyChoice(setting: string | readonly string[], environment: NodeJS.ProcessEnv): ProxyChoice {
  const fromEnvironment = setting === 'env' ? chooseByEnvironment(environment) : undefined;
  const parsed = new RecentMap<ProxyServer>(PROXIES_REMEMBERED);
  return (url, { proxy = setting, proxyIndex = 0 }) => {
    if (proxy === 'env') return fromEnvironment?.(url);
    if (proxy === 'off') return undefined;
    const written = typeof proxy === 'string' ? proxy : proxy[proxyIndex % proxy.length];
    const server = parsed.get(written) ?? parseProxy(written);
    if (server === undefined) throw new UsageError(`A proxy must be ${PROXY_FORMS}.`);
    parsed.set(written, server);
    return server;
  };
}
