import { inspect } from 'node:util';
import { UsageError } from '../../util/errors.js';
import { hostOf, hostnameOf } from '../../util/urls.js';

interface Domain {
  readonly hostname: string;
  readonly port: string | undefined;
}

function readDomain(written: unknown): Domain {
  const [, name = '', port] =
    /^(?:\*?\.)?([^\s/?#@*]+?)(?::(\d+))?$/.exec(typeof written === 'string' ? written.trim() : '') ?? [];
  const url = URL.parse(`http://${name}`);
  if (url !== null) return { hostname: hostnameOf(url.href), port };
  throw new UsageError(
    `allowedDomains takes domains such as "example.com", with no scheme or path, not ${inspect(written)}.`,
  );
}

function readPort(url: string): string {
  return /:(\d+)$/.exec(hostOf(url))?.[1] ?? (url.startsWith('https:') ? '443' : '80');
}

/** Where links may lead. */
export class OffsiteFilter {
  private readonly domains: readonly Domain[];

  constructor(
    allowedDomains: unknown,
    readonly maxDepth: number | null,
  ) {
    if (!Array.isArray(allowedDomains))
      throw new UsageError(`allowedDomains must be a list, such as ["example.com"], not ${inspect(allowedDomains)}.`);
    this.domains = allowedDomains.map(readDomain);
  }

  get hostnames(): string[] {
    return this.domains.map(({ hostname }) => hostname);
  }

  allows(url: string): boolean {
    if (this.domains.length === 0) return true;
    const name = hostnameOf(url);
    return this.domains.some(
      ({ hostname, port }) =>
        (name === hostname || name.endsWith(`.${hostname}`)) && (port === undefined || port === readPort(url)),
    );
  }
}
