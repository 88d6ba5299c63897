/** A crawl's secret `-a` values, of which the store has only digests. */
import type { RunRecord } from '../../../crawler/storage/tables.js';
import { digestSecretValue, isSecretArgument } from '../../../util/masking.js';
import { percentDecoded } from '../../../util/percent-decode.js';
import { isSecretName } from '../../../util/secret-names.js';
import { blankUrlSecrets, type SecretFinder } from './finder.js';
import { buildStandIn } from './secrets.js';

const UNKNOWN_VALUE = 'xxxxxxxx';
const RUN = /[^\s"'<>]{8,4096}/g;
/** A value may begin or end on either side of a sign. */
const PIECE = /[\p{L}\p{N}]+|[^]/gu;
const MOST_PIECES = 24;

export class SpiderArguments {
  private readonly known: Record<string, string>;
  /** The digests of the values that are yet to be found, each with its name if that is certain. */
  private readonly sought: Map<string, string | undefined>;
  private readonly searched: Set<string> = new Set();

  constructor(
    private readonly run: RunRecord,
    given: Readonly<Record<string, string>>,
    private readonly finder: SecretFinder,
  ) {
    const { args, secretArgs, secretDigests = [] } = run;
    this.known = { ...args, ...given };
    // A short value has no digest.
    const names = secretArgs.length === secretDigests.length ? secretArgs : [];
    this.sought = new Map(secretDigests.map((digest, index) => [digest, names.at(index)]));
    for (const [name, value] of Object.entries(this.known)) this.learn(name, value);
  }

  /** The names of the secret values that are neither given nor found. */
  get unknown(): string[] {
    return this.run.secretArgs.filter((name) => !Object.hasOwn(this.known, name));
  }

  get values(): Record<string, string> {
    return { ...Object.fromEntries(this.unknown.map((name) => [name, UNKNOWN_VALUE])), ...this.known };
  }

  /** With stand-ins for the secrets. One in a URL or in JSON leaves the rest as it is, for the spider to parse. */
  get safeValues(): Record<string, string> {
    const entries = Object.entries(this.values).map(([name, value]) => {
      const safe = blankUrlSecrets(this.finder.replace(value));
      return [name, safe === value && isSecretArgument(name, value) ? buildStandIn(value) : safe] as const;
    });
    return Object.fromEntries(entries);
  }

  /** Looks for the values by their digests, in a URL or in a page that may repeat them. */
  search(text: string): void {
    for (const [written] of this.sought.size === 0 ? [] : text.matchAll(RUN)) {
      if (this.searched.has(written)) continue;
      this.searched.add(written);
      const decoded = written.includes('%') ? percentDecoded(written).toString() : written;
      for (const run of new Set([written, decoded.replaceAll('\\/', '/').replaceAll('&amp;', '&')])) {
        const pieces = run.match(PIECE) ?? [];
        // The shortest first, since a digest is the same with a comma or a full stop at the end.
        for (let start = 0; start < pieces.length; start++) {
          let value = '';
          for (const piece of pieces.slice(start, start + MOST_PIECES)) this.test((value += piece));
        }
        this.test(run);
      }
    }
  }

  private test(value: string): void {
    const digest = this.sought.size === 0 ? undefined : digestSecretValue(value);
    if (digest === undefined || !this.sought.has(digest)) return;
    const name = this.sought.get(digest);
    if (name !== undefined) this.known[name] ??= value;
    this.learn(name ?? 'secret', value);
  }

  private learn(name: string, value: string): void {
    this.sought.delete(digestSecretValue(value) ?? '');
    if (isSecretName(name)) this.finder.add(value);
    this.finder.readValue(value, true, name);
    // As in `-a header='X-Api-Key: ...'`.
    if (isSecretArgument(name, value))
      for (const [, field, each] of value.matchAll(/(?<![\w-])([\w-]+)"?[:=] *"?([^"&;,\n]+)/g))
        this.finder.readValue(each, true, field);
  }
}
