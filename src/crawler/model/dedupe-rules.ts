/** What doesn't count when two requests are compared. */

/** A run keeps the rules that it began with, so that a resume and a reparse name each request as it did. */
export interface DedupeRules {
  /** Patterns for names. `*` is any text, a leading `-` makes a name count, and the last that matches decides. */
  readonly ignoreParams: readonly string[];
  readonly ignoreHeaders: readonly string[];
  readonly maxUrlGrowth: number | null;
}

export const DEDUPE_SETTINGS: DedupeRules = { ignoreParams: [], ignoreHeaders: [], maxUrlGrowth: 20 };

/** After a name that sites also use for a store or a talk: it is a session's only with a value like a session's. */
const WITH_SESSION_VALUE = '=<id>';
const SESSION_VALUE = '=[a-z\\d]{32}';

// prettier-ignore
const SESSION_PARAMS = [
  'jsessionid', 'phpsessid', 'aspsessionid*', 'cfid', 'cftoken', 'oscsid', 'zenid', 'force_sid',
  ...['sid', 'sessid', 'sessionid', 'session_id'].map((name) => name + WITH_SESSION_VALUE),
];
// prettier-ignore
const TRACKING_PARAMS = [
  'utm_*', 'mtm_*', 'pk_campaign', 'pk_kwd', 'pk_source', 'pk_medium', '_ga', '_gl', 'gclid', 'gclsrc', 'dclid', 'gbraid',
  'wbraid', 'gad_source', 'gad_campaignid', 'srsltid', 'fbclid', 'igshid', 'msclkid', 'twclid', 'ttclid', 'yclid',
  'li_fat_id', 'mc_cid', 'mc_eid', 'mkt_tok', '_hsenc', '_hsmi', '__hstc', '__hssc', '__hsfp',
];
/** They describe the client, the connection or the body, or are new in each request. */
// prettier-ignore
const INCIDENTAL_HEADERS = [
  'user-agent', 'referer', 'origin', 'sec-*', 'dnt', 'priority', 'upgrade-insecure-requests', 'accept-encoding',
  'connection', 'keep-alive', 'te', 'cache-control', 'pragma', 'content-type', 'content-length', 'date', 'x-amz-date',
  '*timestamp', '*nonce', '*signature', '*csrf*', '*xsrf*', '*requestverificationtoken', '*request-id', '*correlation-id',
  '*trace-id', 'traceparent', 'tracestate', 'sentry-trace', 'baggage', 'x-b3-*',
];

/** ASP.NET's session without cookies, which is a segment of the path. */
const SESSION_SEGMENT = /\/\(S\([a-z\d]{24}\)\)(?=\/)/i;

/** The built-in names, and then those of the settings. */
export function withBuiltInNames({ ignoreParams, ignoreHeaders, maxUrlGrowth }: DedupeRules): DedupeRules {
  return {
    ignoreParams: [...SESSION_PARAMS, ...TRACKING_PARAMS, ...ignoreParams],
    ignoreHeaders: [...INCIDENTAL_HEADERS, ...ignoreHeaders],
    maxUrlGrowth,
  };
}

/** Matches a whole `name` or `name=value`. */
function toRegExpSource(pattern: string): string {
  const name = pattern.replace(/^-/, '').replace(WITH_SESSION_VALUE, '');
  const value = pattern.endsWith(WITH_SESSION_VALUE) ? SESSION_VALUE : '(?:=.*)?';
  return (
    name.replaceAll(/[^\w-]/g, (char) => (char === '*' ? '[^=]*' : `\\u{${char.codePointAt(0)?.toString(16)}}`)) + value
  );
}

/** Gives a test of whether the patterns ignore a header's name, or a parameter with its value. */
export function compileNames(patterns: readonly string[]): (field: string) => boolean {
  const compile = (sources: string[]): RegExp => new RegExp(`^(?:${sources.join('|')})$`, 'iu');
  const any = compile(patterns.map(toRegExpSource));
  // Only a pattern that starts with "-" takes back what another ignores.
  if (!patterns.some((pattern) => pattern.startsWith('-'))) return (field) => any.test(field);
  const each = patterns.map((pattern) => ({
    ignores: !pattern.startsWith('-'),
    test: compile([toRegExpSource(pattern)]),
  }));
  return (field) => any.test(field) && each.findLast(({ test }) => test.test(field))?.ignores === true;
}

/** Takes a URL from `canonicalUrl`. Parameters are in its query, or follow a `;` in its path. */
export function withoutParams(url: string, isIgnored: (field: string) => boolean): string {
  const query = url.indexOf('?');
  let path = query === -1 ? url : url.slice(0, query);
  if (path.includes(';'))
    path = path.replaceAll(/;([^;/]*=[^;/]*)/g, (all, field: string) => (isIgnored(field) ? '' : all));
  if (path.includes('(')) path = path.replace(SESSION_SEGMENT, '');
  if (query === -1) return path;
  // Some sites part their parameters with ";", so what follows one may count.
  const kept = (field: string): string => (isIgnored(field) ? '' : field);
  const keptParts = (field: string): string => field.split(';').filter(kept).join(';');
  const fields = url.slice(query + 1).split('&');
  const rest = fields.map(url.includes(';', query) ? keptParts : kept).filter((field) => field !== '');
  return rest.length === 0 ? path : `${path}?${rest.join('&')}`;
}
