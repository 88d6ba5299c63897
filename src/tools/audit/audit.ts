/** How each host's pages decode, and the setting that would mend those that don't. */
import { decodeAs } from '../../document/encoding/bytes.js';
import { parseContentType } from '../../document/encoding/content-type.js';
import { type Decoded, toUtf8 } from '../../document/encoding/decode.js';
import { fixText } from '../../document/encoding/repair/fix-text.js';
import type { EncodingReport } from '../../document/encoding/report.js';
import { sampleOf } from '../../document/encoding/sample.js';
import { decodeOptionsFor, type EncodingSettings } from '../../document/encoding/settings.js';
import { utf16Of } from '../../document/encoding/signs.js';
import { type EncodingWarning, warningOfReport } from '../../document/encoding/warning.js';
import { excerptOf, excerptsOfChange } from './excerpt.js';

export interface AuditedResponse {
  readonly url: string;
  readonly contentType: string | undefined;
  readonly body: Uint8Array;
}

export interface AuditSample extends EncodingWarning {
  readonly url: string;
  readonly snippet: string;
  /** The same place, read in the likely encoding or repaired. */
  readonly mended: string | null;
}

export interface HostAudit {
  readonly host: string;
  pages: number;
  /** Pages by what they declare, such as "header utf-8, meta gbk". */
  readonly declared: Record<string, number>;
  /** Pages by encoding and source, such as "gbk (meta)". */
  readonly chosen: Record<string, number>;
  conflicts: number;
  doubtful: number;
  replacements: number;
  mojibake: number;
  readonly samples: AuditSample[];
  /** An encoding for the host where one suits all its pages, or else `trustBytes`. */
  fix: { readonly encoding: string } | { readonly trustBytes: true } | null;
}

const SAMPLES_PER_KIND = 3;
const TEXT_TYPE = /^text\/|[/+](?:xml|json)$|script$/;

function isText({ contentType, body }: AuditedResponse): boolean {
  const { essence } = parseContentType(contentType);
  if (essence !== '') return TEXT_TYPE.test(essence);
  return !body.subarray(0, 1024).includes(0) || (utf16Of(body) ?? utf16Of(body.subarray(2))) !== null;
}

function tally(counts: Record<string, number>, key: string): void {
  counts[key] = (counts[key] ?? 0) + 1;
}

function describeDeclarations({ declared }: EncodingReport): string {
  const given = Object.entries(declared).filter(([, name]) => name !== null);
  return given.map((pair) => pair.join(' ')).join(', ') || 'nothing';
}

function snippetsOf({ utf8, encoding }: Decoded, body: Uint8Array, kind: AuditSample['kind']): [string, string | null] {
  if (encoding.likely !== null) return excerptsOfChange(utf8.toString(), decodeAs(encoding.likely, body));
  const text = sampleOf(utf8, Infinity).toString();
  if (kind === 'mojibake') return excerptsOfChange(text, fixText(text));
  return [excerptOf(text, kind === 'replacements' ? text.indexOf('\ufffd') : 0), null];
}

function record(audit: HostAudit, { url, body }: AuditedResponse, decoded: Decoded): void {
  const report = decoded.encoding;
  audit.pages++;
  tally(audit.declared, describeDeclarations(report));
  tally(audit.chosen, `${report.name} (${report.source})`);
  audit.conflicts += Number(report.likely !== null);
  audit.doubtful += Number(report.doubtful);
  audit.replacements += report.replacements;
  audit.mojibake += report.mojibake;
  const warning = warningOfReport(report, 0);
  if (warning === null || audit.samples.filter(({ kind }) => kind === warning.kind).length >= SAMPLES_PER_KIND) return;
  const [snippet, mended] = snippetsOf(decoded, body, warning.kind);
  audit.samples.push({ url, ...warning, snippet, mended });
}

function emptyAudit(host: string): HostAudit {
  const counts = { conflicts: 0, doubtful: 0, replacements: 0, mojibake: 0 };
  return { host, pages: 0, declared: {}, chosen: {}, ...counts, samples: [], fix: null };
}

function commonest(votes: Record<string, number> = {}): string | undefined {
  return Object.keys(votes).toSorted((a, b) => votes[b] - votes[a])[0];
}

/** Reads the responses twice if a host needs an override: the second time to see that it spoils no other page. */
export async function auditEncodings(
  responses: () => AsyncIterable<AuditedResponse>,
  settings: EncodingSettings,
): Promise<HostAudit[]> {
  const audits = new Map<string, HostAudit>();
  const votes = new Map<string, Record<string, number>>();
  const decode = ({ url, contentType, body }: AuditedResponse, more?: object): Decoded =>
    toUtf8(body, { contentType, ...decodeOptionsFor(settings, url), ...more });
  for await (const response of responses()) {
    if (!isText(response)) continue;
    const { host } = new URL(response.url);
    const audit = audits.get(host) ?? emptyAudit(host);
    audits.set(host, audit);
    const decoded = decode(response);
    record(audit, response, decoded);
    const { name, likely, source, doubtful } = decoded.encoding;
    if (likely === null && source !== 'guess' && !doubtful) continue;
    votes.set(host, votes.get(host) ?? {});
    tally(votes.get(host) ?? {}, likely ?? name);
  }
  const troubled = [...audits.values()].filter(({ conflicts, doubtful }) => conflicts + doubtful > 0);
  for (const audit of troubled) audit.fix = { encoding: commonest(votes.get(audit.host)) ?? 'utf-8' };
  for await (const response of troubled.length > 0 ? responses() : []) {
    const audit = audits.get(new URL(response.url).host);
    if (!audit?.fix || !('encoding' in audit.fix) || !isText(response)) continue;
    const best = decode(response, { encoding: undefined, trustBytes: true });
    if (best.name === audit.fix.encoding || best.encoding.doubtful) continue;
    if (!best.utf8.equals(decode(response, audit.fix).utf8))
      audit.fix = audit.conflicts > 0 ? { trustBytes: true } : null;
  }
  return [...audits.values()].toSorted((a, b) => b.samples.length - a.samples.length || b.pages - a.pages);
}
