import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { labelledDigest } from '../../../src/tools/archive/warc/digest.js';
import { BrokenArchive, readWarc } from '../../../src/tools/archive/warc/read.js';
import { warcRecord } from '../../../src/tools/archive/warc/write.js';
import { importBytes, responseRecord } from '../../support/archives.js';
import { range } from '../../support/crawling.js';

const RECORDS = range(3, (n) => responseRecord(`http://a.test/${n}`, `page ${n} `.repeat(5)));
const MEMBERS = RECORDS.map((record) => gzipSync(record));

async function read(...chunks) {
  const records = [];
  try {
    for await (const record of readWarc(Readable.from(chunks), 2 ** 24)) records.push(record);
    return { records };
  } catch (error) {
    if (!(error instanceof BrokenArchive)) throw error;
    return { records, error };
  }
}

describe('reading records', () => {
  it('writes SHA-1 in Base32', () => {
    expect(labelledDigest(Buffer.alloc(0))).toBe('sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ');
  });

  it('gives back any blocks, however the file is packed and cut into chunks', async () => {
    const large = Buffer.concat(range(4000, (n) => createHash('sha256').update(`${n}`).digest()));
    const blocks = fc.array(fc.oneof(fc.uint8Array(), fc.constant(Buffer.from('\r\n\r\nWARC/1.1\r\n'))), {
      minLength: 1,
      maxLength: 4,
    });
    const packings = [
      Buffer.concat,
      (all) => gzipSync(Buffer.concat(all)),
      (all) => Buffer.concat(all.map((each) => gzipSync(each))),
    ];
    const expectSame = async (given, pack, size) => {
      const file = pack(given.map((block) => warcRecord({ 'WARC-Type': 'resource' }, block)));
      const { records, error } = await read(
        ...range(Math.ceil(file.length / size), (n) => file.subarray(n * size, (n + 1) * size)),
      );
      expect(error).toBeUndefined();
      expect(records.map(({ block }) => block.toString('hex'))).toEqual(
        given.map((block) => Buffer.from(block).toString('hex')),
      );
    };
    await fc.assert(
      fc.asyncProperty(blocks, fc.constantFrom(...packings), fc.integer({ min: 1, max: 300 }), expectSame),
      { seed: 3, numRuns: 60 },
    );
    for (const pack of packings) await expectSame([large, Buffer.alloc(3e5), large], pack, 65_536);
  });

  it.each([
    ['plain', RECORDS],
    ['gzipped', MEMBERS],
  ])('keeps the whole records of a %s file that is cut anywhere, and says where', async (kind, parts) => {
    const file = Buffer.concat(parts);
    const start = parts[0].length;
    // A plain record lacks nothing but its blank line in its last four bytes.
    for (let end = start + 1; end < start + parts[1].length - (kind === 'plain' ? 4 : 0); end++) {
      const { records, error } = await read(file.subarray(0, end));
      expect(records.every(({ block }) => Buffer.isBuffer(block))).toBe(true);
      expect(error, `cut at ${end}`).toMatchObject({
        message: expect.stringMatching(/ends inside/),
        place: { offset: start },
      });
      expect(records.length).toBeGreaterThanOrEqual(1);
    }
  });

  it('never gives a wrong block, whichever byte of a gzip member is changed', async () => {
    const bare = range(3, (n) => gzipSync(`WARC/1.0\r\nContent-Length: 6\r\n\r\npage ${n}\r\n\r\n`));
    for (let at = 0; at < bare[1].length; at++) {
      const file = Buffer.concat(bare);
      file[bare[0].length + at] ^= 0x10;
      const { records, error } = await read(file);
      expect(records.map(({ block }) => String(block))).toEqual(range(Math.max(records.length, 1), (n) => `page ${n}`));
      expect(error === undefined).toBe(records.length === 3);
    }
  });

  it('takes bare line feeds, folded fields, a BOM and padding', async () => {
    const record = 'WARC/1.0\nwarc-target-uri:\n  <http://a.test/>\ncontent-length: 2\n\nhi\n\n';
    const { records } = await read(Buffer.from(`\ufeff${record}\n${record}`));
    expect(records.map(({ block, fields }) => [String(block), fields.get('warc-target-uri')])).toEqual(
      range(2, () => ['hi', '<http://a.test/>']),
    );
    expect(await read(Buffer.concat([...MEMBERS, Buffer.alloc(100)]))).toEqual({
      records: range(3, () => expect.anything()),
    });
  });

  it.each([
    ['', /empty/],
    ['<html>', /not a WARC/],
    ['PK\x03\x04', /zip/],
    ['WARC/2.0\r\n', /1\.0 and 1\.1/],
    ['WARC/1.1\r\nContent-Length: x\r\n\r\n', /no valid Content-Length/],
    ['WARC/1.1\r\nContent-Length: 2\r\n\r\nlonger\r\n\r\n', /doesn't end where/],
  ])('refuses %j', async (text, message) => {
    expect(await read(Buffer.from(text))).toMatchObject({
      records: [],
      error: { message: expect.stringMatching(message) },
    });
  });
});

describe('importing', () => {
  const page = (path, body, options?) => responseRecord(`http://a.test${path}`, body, options);
  const chunked = { headers: 'transfer-encoding: chunked\r\n' };

  it('undoes chunks and codings, also where a tool has done so already', async () => {
    const { bodies, leftOut } = await importBytes(
      Buffer.concat([
        page('/chunks', '2;x=1\r\nab\r\n1\nc\n0\r\nTrailer: 1\r\n\r\n', chunked),
        page('/joined', '<p>joined', chunked),
        page('/br', brotliCompressSync('x'.repeat(2e6)), { headers: 'content-encoding: br\r\n' }),
        page('/plain', '<p>plain', { headers: 'content-encoding: gzip\r\n' }),
        warcRecord({ 'WARC-Type': 'resource', 'WARC-Target-URI': 'http://a.test/resource' }, Buffer.from('r')),
        responseRecord('dns:a.test', ''),
      ]),
    );
    expect(leftOut).toEqual([]);
    expect(bodies).toEqual({
      '/chunks': 'abc',
      '/joined': '<p>joined',
      '/br': 'x'.repeat(2e6),
      '/plain': '<p>plain',
      '/resource': 'r',
    });
  });

  it('names each response that is not a whole page, and goes on', async () => {
    const damaged = Buffer.from(page('/damaged', 'abc').toString().replace('abc', 'abd'));
    const file = [
      damaged,
      page('/short', 'ab', { headers: 'content-length: 9\r\n' }),
      page('/chunks', '5\r\nab', chunked),
      page('/gzip', gzipSync('abc'.repeat(99)).subarray(0, 15), { headers: 'content-encoding: gzip\r\n' }),
      page('/bomb', gzipSync(Buffer.alloc(1e6)), { headers: 'content-encoding: gzip\r\n' }),
      page('/huge', Buffer.alloc(1e6)),
      page('/marked', 'ab', { fields: { 'WARC-Truncated': 'length' } }),
      page('/503', '', { status: 503 }),
      page('/206', 'ab', { status: 206 }),
    ];
    const { bodies, leftOut } = await importBytes(Buffer.concat([...file, page('/good', 'ok')]), { maxBytes: 1000 });
    expect(bodies).toEqual({ '/good': 'ok' });
    expect(leftOut.map(({ record, isDamage }) => [record, isDamage])).toEqual(file.map((_, at) => [at + 1, at === 0]));
    expect(leftOut[1]).toMatchObject({ url: 'http://a.test/short', offset: damaged.length });
  });

  it('keeps the latest capture of a URL, and follows a revisit to its payload', async () => {
    const at = (day, more = {}) => ({ fields: { 'WARC-Date': `2024-01-0${day}T00:00:00Z`, ...more } });
    const { bodies, superseded } = await importBytes(
      Buffer.concat([
        page('/a', 'second', at(2)),
        page('/a', 'third', at(3, { 'WARC-Payload-Digest': 'sha1:X' })),
        page('/a', 'first', at(1)),
        page('/b', '', at(4, { 'WARC-Type': 'revisit', 'WARC-Payload-Digest': 'sha1:X' })),
      ]),
    );
    expect([bodies, superseded]).toEqual([{ '/a': 'third', '/b': 'third' }, 2]);
  });

  it.each([
    ['an empty block and a digest', '', { 'WARC-Payload-Digest': 'sha1:X' }],
    ['an empty block and a record id', '', { 'WARC-Refers-To': '<urn:a>' }],
    ['an empty block and a URL', '', { 'WARC-Refers-To-Target-URI': 'http://a.test/a' }],
    ['a 304', 'HTTP/1.1 304 Not Modified\r\n\r\n', { 'WARC-Refers-To': '<urn:a>' }],
    ['unended headers', 'HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n', { 'WARC-Payload-Digest': 'sha1:X' }],
  ])('takes the earlier page for a revisit with %s', async (_, block, names) => {
    const { responses, leftOut } = await importBytes(
      Buffer.concat([
        page('/a', 'body', { fields: { 'WARC-Payload-Digest': 'sha1:X', 'WARC-Record-ID': '<urn:a>' } }),
        warcRecord({ 'WARC-Type': 'revisit', 'WARC-Target-URI': 'http://a.test/b', ...names }, Buffer.from(block)),
      ]),
    );
    const { url, status, headers, body } = responses.at(-1);
    expect(leftOut).toEqual([]);
    expect([url, status, headers, String(body)]).toEqual(['http://a.test/b', 200, responses[0].headers, 'body']);
  });

  it("gives an empty revisit of a redirect its own target, and names one whose original it doesn't have", async () => {
    const fields = { 'WARC-Payload-Digest': 'sha1:EMPTY' };
    const moved = (path) => page(path, '', { status: 301, headers: `location: ${path}/\r\n`, fields });
    const revisit = (path, names) =>
      warcRecord({ 'WARC-Type': 'revisit', 'WARC-Target-URI': `http://a.test${path}`, ...names }, Buffer.alloc(0));
    const { responses, leftOut } = await importBytes(
      Buffer.concat([moved('/a'), moved('/b'), revisit('/a', fields), revisit('/b', { 'WARC-Refers-To': '<gone>' })]),
    );
    expect(responses.map(({ headers }) => headers.at(-1)[1])).toEqual(['/a/', '/b/']);
    expect(leftOut).toMatchObject([{ url: 'http://a.test/b', reason: expect.stringContaining('not in the files') }]);
  });

  it("doesn't take the answer to a POST for the page at its URL, whichever record comes first", async () => {
    const post = (body, id) =>
      warcRecord({ 'WARC-Type': 'request', 'WARC-Concurrent-To': id }, Buffer.from(`POST /a HTTP/1.1\r\n\r\n${body}`));
    const answer = (body, id) => page('/a', body, { fields: { 'WARC-Record-ID': id } });
    const file = [
      page('/a', 'form'),
      post('q=1', '<1>'),
      answer('one', '<1>'),
      answer('two', '<2>'),
      post('q=2', '<2>'),
    ];
    expect((await importBytes(Buffer.concat(file))).responses.map(({ body }) => String(body))).toEqual([
      'form',
      'one',
      'two',
    ]);
  });
});
