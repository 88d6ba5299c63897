/** A file is named by its SHA-256. A site only hints at the extension, which is always one of those listed here. */
import { parseContentType } from '../../document/encoding/content-type.js';
import { contentTypeOf, headerOf, type StoredResponse } from '../model/response.js';

/** For formats that their first bytes settle, so that equal files get one name however they were served. */
const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [/^\xff\xd8\xff/, 'jpg'],
  [/^\x89PNG\r\n/, 'png'],
  [/^GIF8[79]a/, 'gif'],
  [/^RIFF....WEBP/s, 'webp'],
  [/^....ftypavif/s, 'avif'],
  [/^%PDF-/, 'pdf'],
];

const OFFICE = 'application/vnd.openxmlformats-officedocument';
/** Media types that name one format. */
const BY_TYPE: ReadonlyMap<string, string> = new Map([
  ...['png', 'gif', 'webp', 'avif', 'bmp', 'tiff', 'heic'].map((name) => [`image/${name}`, name] as const),
  ['image/jpeg', 'jpg'],
  ['image/svg+xml', 'svg'],
  ['application/pdf', 'pdf'],
  ['application/epub+zip', 'epub'],
  [`${OFFICE}.wordprocessingml.document`, 'docx'],
  [`${OFFICE}.spreadsheetml.sheet`, 'xlsx'],
  [`${OFFICE}.presentationml.presentation`, 'pptx'],
  ['text/csv', 'csv'],
  ['audio/mpeg', 'mp3'],
  ['video/mp4', 'mp4'],
  ['video/webm', 'webm'],
]);
/** Servers give these to all sorts of files, so the file's own name goes first. */
const BY_VAGUE_TYPE: ReadonlyMap<string, string> = new Map([
  ['application/gzip', 'gz'],
  ['application/json', 'json'],
  ['application/msword', 'doc'],
  ['application/vnd.ms-excel', 'xls'],
  ['application/xml', 'xml'],
  ['application/zip', 'zip'],
  ['text/html', 'html'],
  ['text/plain', 'txt'],
  ['text/xml', 'xml'],
]);

/** Formats that are never a web page. None of these, or of the next, is a program or a script. */
const BINARY =
  `jpg png gif webp avif bmp tiff heic ico pdf epub docx xlsx pptx ppt odt ods odp zip gz tgz bz2 xz zst 7z rar
  tar iso parquet mp3 m4a ogg opus flac wav mp4 m4v mov avi mkv webm woff woff2 ttf otf dwg stl glb kmz`.split(/\s+/);
const OTHERS = 'svg doc xls rtf csv tsv txt md json jsonl geojson xml kml gpx ics vcf srt vtt css html'.split(' ');
const SPELLINGS: ReadonlyMap<string, string> = new Map([
  ['jpeg', 'jpg'],
  ['tif', 'tiff'],
  ['htm', 'html'],
]);

function readExtension(name: string): string | undefined {
  const written = /\.([a-z\d]{2,7})$/i.exec(name)?.[1].toLowerCase() ?? '';
  const extension = SPELLINGS.get(written) ?? written;
  return BINARY.includes(extension) || OTHERS.includes(extension) ? extension : undefined;
}

/** `urls` are those that were asked for, the last first. `start` has a character for each byte. */
export function chooseExtension(start: string, head: Pick<StoredResponse, 'headers'>, urls: readonly string[]): string {
  const type = parseContentType(contentTypeOf(head)).essence;
  const offered = /filename\*?=\s*(?:"([^"]*)|([^;\s]*))/i.exec(headerOf(head, 'content-disposition') ?? '');
  const names = [offered?.[1] ?? offered?.[2] ?? '', ...urls.map((url) => new URL(url).pathname)];
  return (
    SIGNATURES.find(([signature]) => signature.test(start))?.[1] ??
    BY_TYPE.get(type) ??
    names.map(readExtension).find((extension) => extension !== undefined) ??
    BY_VAGUE_TYPE.get(type) ??
    'bin'
  );
}

/** Whether a site has answered a request for a picture, a PDF or the like with a page, such as a login or "not found". */
export function isPageInPlaceOfFile(url: string, body: Uint8Array): boolean {
  const start = Buffer.from(body.subarray(0, 256)).toString();
  return BINARY.includes(readExtension(new URL(url).pathname) ?? '') && /^\s*<(?:!doctype html|html)\b/i.test(start);
}
