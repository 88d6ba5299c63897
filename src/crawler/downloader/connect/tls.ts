import { constants, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { codecs } from '../../../document/encoding/codecs.js';
import { messageOf, UsageError } from '../../../util/errors.js';
import { causeOf, faultOf } from '../faults.js';
import type { DownloadSettings } from '../settings.js';
import { withoutFinalDot } from './addresses.js';

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Node ignores a certificate that it can't read, and every request would then fail for no clear reason. */
export function certificatesIn(ca: string): string[] {
  const isText = ca.includes('-----BEGIN');
  try {
    const bytes = isText ? Buffer.from(ca) : readFileSync(ca);
    const blocks = codecs().legacyHookDecode(bytes).match(PEM);
    const tidied = blocks?.map((block) => block.replaceAll(/\s*[\r\n]\s*/g, '\n'));
    return (tidied ?? [bytes]).map((certificate) => new X509Certificate(certificate).toString());
  } catch (error) {
    const problem = isText || existsSync(ca) ? 'it holds no certificate in PEM or DER' : messageOf(error);
    throw new UsageError(`The ca setting${isText ? '' : `, ${ca},`} can't be used: ${problem}.`);
  }
}

/** Naming any authority makes Node forget its own. */
function usualAuthorities(): readonly string[] {
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  return [...tls.rootCertificates, ...(extra && existsSync(extra) ? [readFileSync(extra, 'latin1')] : [])];
}

/** For a connection that is not a download's. Gives nothing where Node's own are to be used. */
export function trustedAuthorities(ca: string | null): string[] | undefined {
  return ca === null ? undefined : [...usualAuthorities(), ...certificatesIn(ca)];
}

export class TlsClient {
  private readonly authorities: readonly string[];
  private readonly verifies: boolean;
  /** Made once, and only when it is needed: it takes tens of milliseconds. */
  private context: tls.SecureContext | undefined;

  constructor({ ca, verifyTls }: DownloadSettings) {
    this.authorities = ca === null ? [] : certificatesIn(ca);
    this.verifies = verifyTls;
  }

  async secure(socket: Socket, host: string, protocols: string[]): Promise<tls.TLSSocket> {
    this.context ??= tls.createSecureContext({
      ca: this.authorities.length === 0 ? undefined : [...usualAuthorities(), ...this.authorities],
      // Browsers connect to a server that lacks RFC 5746, and OpenSSL 3 does so only when told to.
      secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
    });
    const secured = tls.connect({
      socket,
      host,
      servername: isIP(host) === 0 ? withoutFinalDot(host) : undefined,
      secureContext: this.context,
      rejectUnauthorized: this.verifies,
      ALPNProtocols: protocols,
    });
    // As on the socket beneath it: between two steps nobody else listens.
    secured.on('error', () => {});
    try {
      await once(secured, 'secureConnect');
      return secured;
    } catch (error) {
      const cause = causeOf(error);
      if (!secured.authorizationError) throw faultOf('tls', `could not set up TLS with ${host}: ${cause}`);
      const advice = /self.signed|unable to/.test(cause)
        ? '. If you trust its issuer, name that in the ca setting'
        : '';
      throw faultOf('certificate', `the certificate of ${host} is not trusted: ${cause}${advice}`);
    }
  }
}
