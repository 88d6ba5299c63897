/** A TLS 1.2 server from before RFC 5746, which OpenSSL can't be made to be. It has one cipher, and no extensions. */
import crypto from 'node:crypto';
import net from 'node:net';
import { bytes, certificate, listen } from './servers.js';

const [CHANGE_CIPHER, HANDSHAKE, DATA] = [20, 22, 23];
const RSA_WITH_AES_128_GCM_SHA256 = '\0\x9c';

const number = (value, size) => Buffer.from(value.toString(16).padStart(2 * size, '0'), 'hex');
const sized = (size, body) => bytes(number(body.length, size), body);
const record = (type, body) => bytes(number(type, 1), '\x03\x03', sized(2, body));
const message = (type, ...parts) => bytes(number(type, 1), sized(3, bytes(...parts)));

/** RFC 5246, 5. */
function prf(secret, seed, length) {
  const hmac = (...parts) =>
    crypto
      .createHmac('sha256', secret)
      .update(bytes(...parts))
      .digest();
  const first = hmac(seed);
  return bytes(hmac(first, seed), hmac(hmac(first), seed)).subarray(0, length);
}

function converse(socket, answer) {
  const { key, cert } = certificate();
  const random = crypto.randomBytes(32);
  let [pending, transcript, step] = [bytes(), bytes(), 0];
  let clientRandom, master, keys;
  const nonce = (at, explicit) => bytes(keys.subarray(at, at + 4), explicit);
  const seal = (type, count, plain) => {
    const cipher = crypto.createCipheriv('aes-128-gcm', keys.subarray(16, 32), nonce(36, number(count, 8)));
    cipher.setAAD(bytes(number(count, 8), record(type, plain).subarray(0, 5)));
    return record(type, bytes(number(count, 8), cipher.update(plain), cipher.final(), cipher.getAuthTag()));
  };
  const steps = [
    function clientHello(body) {
      clientRandom = body.subarray(6, 38);
      const hello = message(2, '\x03\x03', random, '\0', RSA_WITH_AES_128_GCM_SHA256, '\0');
      const flight = bytes(hello, message(11, sized(3, sized(3, new crypto.X509Certificate(cert).raw))), message(14));
      transcript = bytes(body, flight);
      socket.write(record(HANDSHAKE, flight));
    },
    function keyExchange(body) {
      const padded = crypto.privateDecrypt({ key, padding: crypto.constants.RSA_NO_PADDING }, body.subarray(6));
      master = prf(padded.subarray(-48), bytes('master secret', clientRandom, random), 48);
      keys = prf(master, bytes('key expansion', random, clientRandom), 40);
      transcript = bytes(transcript, body);
    },
    function changeCipher() {},
    function finished(body) {
      const decipher = crypto.createDecipheriv('aes-128-gcm', keys.subarray(0, 16), nonce(32, body.subarray(0, 8)));
      const digest = crypto.hash('sha256', bytes(transcript, decipher.update(body.subarray(8, -16))), 'buffer');
      const own = message(20, prf(master, bytes('server finished', digest), 12));
      socket.write(bytes(record(CHANGE_CIPHER, '\x01'), seal(HANDSHAKE, 0, own)));
    },
    () => socket.end(seal(DATA, 1, answer)),
  ];
  socket.on('data', (data) => {
    pending = bytes(pending, data);
    for (let end; pending.length >= 5 && pending.length >= (end = 5 + pending.readUInt16BE(3));) {
      if ([CHANGE_CIPHER, HANDSHAKE, DATA].includes(pending[0])) steps[step++]?.(pending.subarray(5, end));
      pending = pending.subarray(end);
    }
  });
}

export const legacyTlsServer = (answer) => listen(net.createServer((socket) => converse(socket, answer)));
