/** Finds the secrets in requests, responses, callback data and pages, by their names and their places. */
import type { QueuedRequest } from '../../../crawler/model/queued-request.js';
import type { StoredResponse } from '../../../crawler/model/response.js';
import { isRecord } from '../../../document/page/arguments.js';
import { parseData, parseOrNot } from '../../../util/json.js';
import { percentDecoded } from '../../../util/percent-decode.js';
import { isCredentialHeader, isSecretName } from '../../../util/secret-names.js';
import { buildStandIn, Secrets } from './secrets.js';

/** Of the secret names, those that can mean nothing else. A `key` or a `session` is often a product's or a talk's. */
const SURE_NAME = /pass|pwd?\b|secret|token|api.?key|authori[sz]ation|bearer|jwt|[cx]srf|otp\b|credential|^pin$/i;
const PASSWORD_NAME = /pass|pwd?\b|otp\b|^pin$/i;
const USER_NAME = /user|mail|^login$|account/i;
/** A shorter one, such as `admin`, is likely to be a word of the page too. */
const SHORTEST_USER_NAME = 6;
const PARAMETER = /((?:[?&]|&amp;|\\u0026|;(?=jsessionid))([\w.%[\]-]{1,100})=)([\w.~%+/=!*@$-]+)/gi;
const USER_INFO = /(?<=:\/\/|:\\\/\\\/)([^\s/?#"'<>\\:@]{0,200})(?::([^\s/?#"<>\\]{0,200}))?@/g;
/** A member of JSON or of a script's object, a variable, or an attribute. JSON in a string has escaped quotes. */
const ASSIGNMENT = /(?<![\w-])([\w-]{2,100})\\?["']?\s{0,9}[:=]\s{0,9}\\?["']((?:[^"'\s\\<>]|\\\/){8,4096})/g;
const ELEMENT = /<([\w:-]{2,100})>([^<\s]{8,4096})</g;
const NAMED_TAG = /<(?:input|meta)\b[^<>]{1,8192}>/gi;
const ATTRIBUTE = /\s(name|value|content)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/gi;
const SELF_EVIDENT = /\bBearer ((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{8,}=*)|(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g;

function decode(text: string): string {
  return text.includes('%') ? percentDecoded(text).toString() : text;
}

export function isPasswordName(name: string): boolean {
  return PASSWORD_NAME.test(name) && isSecretName(name);
}

/** Whether a value under a secret name looks like a credential, and not like a word, a path or a product's code. */
function looksSecret(name: string, value: string): boolean {
  if (value.length < 8 || /\s|^(?:https?:|\/)/.test(value)) return false;
  if (SURE_NAME.test(name)) return isPasswordName(name) || /[^a-z]/i.test(value) || value.length >= 16;
  const [isLong, hasDigit] = [value.length >= 16, /\d/.test(value)];
  return name.toLowerCase() === 'key' ? isLong && hasDigit : isLong || hasDigit;
}

/** The fields of a form or of JSON, or nothing for any other body. */
export function parseRequestBody({ body, headers }: Pick<QueuedRequest, 'body' | 'headers'>): object | undefined {
  if (body === null) return undefined;
  const text = Buffer.from(body).toString();
  const json = parseOrNot(text);
  if (typeof json === 'object' && json !== null) return json;
  const boundary = /^multipart\/.*boundary="?([^";]+)/i.exec(headers['content-type'] ?? '')?.[1];
  if (boundary === undefined && !/^[^\s=]+=\S*$/.test(text)) return undefined;
  const pairs =
    boundary === undefined
      ? new URLSearchParams(text)
      : text.split(`--${boundary}`).flatMap((part) => {
          const [, name, value] = /\bname="([^"]*)"[^]*?\r\n\r\n([^]*)\r\n$/.exec(part) ?? [];
          return name === undefined ? [] : [[name, value] as const];
        });
  const fields = new Map<string, string[]>();
  for (const [name, value] of pairs) if (fields.get(name)?.push(value) === undefined) fields.set(name, [value]);
  return Object.fromEntries(Array.from(fields, ([name, values]) => [name, values.length === 1 ? values[0] : values]));
}

/** For the secrets of URLs that are too short to be looked for everywhere. */
export function blankUrlSecrets(text: string): string {
  const blank = (value: string): string => (/^[x1f._-]+0\d+$/.test(value) ? value : buildStandIn(value));
  return text
    .replaceAll(PARAMETER, (all, lead: string, name: string, value: string) =>
      isSecretName(decode(name)) ? lead + blank(value) : all,
    )
    .replaceAll(USER_INFO, (_, user: string, password?: string) =>
      password === undefined ? `${blank(user)}@` : `${blank(user)}:${blank(password)}@`,
    );
}

export class SecretFinder extends Secrets {
  /** `isOwn` is for what the spider was given or sends, where even a plain word under a sure name is a secret. */
  readValue(value: unknown, isOwn: boolean, name: string = '', isBelowSecret: boolean = false): void {
    const isNamed = name !== '' && isSecretName(name);
    if (Array.isArray(value)) for (const each of value) this.readValue(each, isOwn, name, isBelowSecret);
    else if (isRecord(value))
      for (const [field, each] of Object.entries(value))
        this.readValue(each, isOwn, field, isOwn && (isNamed || isBelowSecret));
    else if (typeof value === 'string') {
      const isSure = isOwn && isNamed && SURE_NAME.test(name);
      if (isSure || ((isNamed || isBelowSecret) && looksSecret(name, value))) this.addCredential(value);
      if (isOwn && /^cookies?$/i.test(name)) this.readCookies(value);
      this.readText(value);
    }
  }

  readText(text: string): void {
    const addNamed = (name: string, value: string): void => {
      if (looksSecret(name, value) && isSecretName(name)) this.add(value);
    };
    this.readUrls(text);
    for (const [, name, value] of text.matchAll(ASSIGNMENT)) addNamed(name, value.replaceAll('\\/', '/'));
    for (const [, name, value] of text.matchAll(ELEMENT)) addNamed(name, value);
    for (const [, bearer, jwt] of text.matchAll(SELF_EVIDENT)) this.add(bearer ?? jwt);
    for (const [tag] of text.matchAll(NAMED_TAG)) {
      const pairs = Array.from(tag.matchAll(ATTRIBUTE), ([, name, a, b, c]) => [name.toLowerCase(), a ?? b ?? c]);
      const { name = '', content = '', value = content } = Object.fromEntries(pairs) as Partial<Record<string, string>>;
      addNamed(name, value);
    }
  }

  readUrls(text: string): void {
    if (text.includes('='))
      for (const [, , written, value] of text.matchAll(PARAMETER)) {
        if (!isSecretName(decode(written))) continue;
        // In a URL, `key` is an API key.
        if (isPasswordName(written) || looksSecret(`${written} parameter`, value))
          for (const each of [value, decode(value), decode(value.replaceAll('+', ' '))]) this.add(each);
      }
    if (text.includes('@'))
      for (const [, user, password = ''] of text.matchAll(USER_INFO)) {
        // A key is often sent as the user name.
        if (password === '' && (user.length < 8 || !/\d/.test(user))) continue;
        const basic = percentDecoded(`${user}:${password}`).toString('base64');
        for (const each of [password || user, decode(password || user), basic]) this.add(each);
      }
  }

  readRequest(request: QueuedRequest): void {
    const { url, headers, body, data, proxy, render } = request;
    this.readUrls(url);
    this.readRequestHeaders(headers);
    const fields = parseRequestBody(request);
    if (body !== null) this.readValue(fields ?? Buffer.from(body).toString(), true);
    if (Object.keys(fields ?? {}).some(isPasswordName))
      for (const [name, value] of Object.entries(fields ?? {}))
        if (USER_NAME.test(name) && typeof value === 'string' && value.length >= SHORTEST_USER_NAME) this.add(value);
    if (data !== undefined) this.readValue(parseData(data), true);
    if (proxy !== undefined) this.readValue(proxy, true);
    for (const action of render?.actions ?? [])
      if ('fill' in action && isSecretName(action.fill)) this.add(action.value);
  }

  readRequestHeaders(headers: Readonly<Record<string, string>>): void {
    for (const [written, value] of Object.entries(headers)) {
      const name = written.toLowerCase();
      if (name === 'cookie') this.readCookies(value);
      else if (isCredentialHeader(name, value)) this.addCredential(value);
      else this.readUrls(value);
    }
  }

  readResponseHeaders(headers: StoredResponse['headers']): void {
    for (const [name, value] of headers) {
      if (name === 'set-cookie') this.readCookies(value.split(';', 1)[0]);
      else if (isSecretName(name) && looksSecret(name, value.replace(/^\w+ /, ''))) this.addCredential(value);
      else this.readUrls(value);
    }
  }

  /** A cookie such as `lang=english` is no secret, and its value may be all over the page. */
  readCookie(name: string, written: string): void {
    const value = written.trim().replace(/^"(.*)"$/, '$1');
    const isSecret = isSecretName(name)
      ? value.length >= 6
      : value.length >= 8 && !/^[a-z][a-z]{0,14}$|^https?:|^\//i.test(value);
    if (isSecret) for (const each of [value, decode(value)]) this.add(each);
  }

  /** For what middleware and `login()` send. A selector may stand under a secret name too, and has no such look. */
  readCode(code: string): void {
    for (const [, name, value] of code.matchAll(ASSIGNMENT))
      if (isSecretName(name) && /^(?=.*\d)\w[\w+/=!@-]+$/.test(value) && looksSecret(name, value)) this.add(value);
    for (const [, bearer, jwt] of code.matchAll(SELF_EVIDENT)) this.add(bearer ?? jwt);
  }

  /** Middleware and `login()` may send these, and no stored request shows it. */
  readEnvironment(environment: NodeJS.ProcessEnv): void {
    for (const [name, value = ''] of Object.entries(environment)) {
      if (/^(?:OLD)?PWD$/.test(name)) continue;
      if (isSecretName(name) && (isPasswordName(name) || looksSecret(name, value))) this.add(value);
    }
  }

  private readCookies(header: string): void {
    for (const cookie of header.split(';')) {
      const equals = cookie.indexOf('=');
      this.readCookie(cookie.slice(0, Math.max(equals, 0)), cookie.slice(equals + 1));
    }
  }

  private addCredential(value: string): void {
    const [, scheme = '', token = value] = /^(bearer|basic|token) +(\S+)$/i.exec(value) ?? [];
    this.add(token);
    if (scheme.toLowerCase() === 'basic')
      this.add(
        Buffer.from(token, 'base64')
          .toString()
          .replace(/^[^:]*:/, ''),
      );
  }
}
