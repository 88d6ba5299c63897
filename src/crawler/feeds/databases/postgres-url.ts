/** Splits a PostgreSQL URL into what may be shown, what may be stored, and what only the driver gets. */
import { UsageError } from '../../../util/errors.js';
import { isSecretName } from '../../../util/secret-names.js';

export interface PostgresUrl {
  /** The host, the port and the database. */
  readonly shown: string;
  /** All but the secrets. */
  readonly stored: string;
  readonly whole: string;
}

/** Not by `URL`, which refuses a user name without a host, as in `postgres://me@/shop?host=/run/postgresql`. */
const PARTS =
  /^postgres(?:ql)?:\/\/(?:([^:/?#]*)(?::[^/?#]*)?@)?((?:\[[\w:.%]+\]|[^:@/?#]*)(?::\d+)?(?:\/[^@?#]*)?)(?:\?([^#]*))?$/i;

export function parsePostgresUrl(whole: string): PostgresUrl {
  const [, user = '', place, query = ''] = PARTS.exec(whole) ?? ([] as undefined[]);
  const parameters = query.split('&').filter(Boolean);
  // A password with one of these signs spills into the other parts, so the message repeats none of them.
  if (place === undefined || !parameters.every((parameter) => /^\w+=/.test(parameter))) {
    throw new UsageError(
      "Can't read the PostgreSQL URL, which should name a user, a password, a host, a port and a database. " +
        'In a password, write / as %2F, ? as %3F, # as %23 and & as %26, or give it in PGPASSWORD.',
    );
  }
  const harmless = parameters.filter((parameter) => !isSecretName(parameter.split('=')[0]));
  return {
    shown: `postgres://${place}`,
    stored: `postgres://${user === '' ? '' : `${user}@`}${place}${harmless.length === 0 ? '' : '?'}${harmless.join('&')}`,
    // So that `sslmode` means what it does to psql.
    whole: `${whole}${whole.includes('?') ? '&' : '?'}uselibpqcompat=true`,
  };
}
