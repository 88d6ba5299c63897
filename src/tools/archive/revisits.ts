import { uriIn, type WarcRecord } from './warc/read.js';

/** A page that an import has taken. Two with the same `payload` have the same body. */
export interface Original {
  readonly fingerprint: string;
  readonly payload: string;
}

/** Finds the earlier page that a `revisit` record names in place of its own content. WARC 1.1, 6.7. */
export class RevisitIndex {
  /** By record id, and by payload digest. */
  private readonly byName: Map<string | undefined, Original> = new Map();
  private readonly byFingerprint: Map<string, Original> = new Map();

  constructor(private readonly fingerprintUrl: (url: string) => string) {}

  /** `revisited` is the page that the record names, if it is a revisit. */
  add({ fields }: WarcRecord, fingerprint: string, revisited: Original | undefined): void {
    const [digest, id] = [fields.get('warc-payload-digest'), uriIn(fields, 'warc-record-id')];
    const original = { fingerprint, payload: revisited?.payload ?? digest ?? id ?? '' };
    this.byFingerprint.set(fingerprint, original);
    for (const name of [digest, id]) if (name !== undefined) this.byName.set(name, original);
  }

  find({ fields }: WarcRecord, fingerprint: string): Original | undefined {
    const [digest, id] = [fields.get('warc-payload-digest'), uriIn(fields, 'warc-refers-to')];
    const url = URL.parse(uriIn(fields, 'warc-refers-to-target-uri') ?? '');
    const atUrl = this.byFingerprint.get(url === null ? fingerprint : this.fingerprintUrl(url.href));
    const isSame = digest === undefined ? id === undefined : atUrl?.payload === digest;
    // The digest comes last, since pages with other headers may share it, as all empty redirects do.
    const found = [this.byName.get(id), isSame ? atUrl : undefined, this.byName.get(digest)];
    // A later capture of its URL may have replaced it.
    return found.find((each) => each && this.byFingerprint.get(each.fingerprint)?.payload === each.payload);
  }
}
