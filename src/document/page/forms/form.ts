/** HTML: "form submission". */
import { inspect, type InspectOptions } from 'node:util';
import { asciiLowerCase, trimAscii } from '../../../util/ascii.js';
import { WeirError } from '../../../util/errors.js';
import { addPasswordField } from '../../../util/masking.js';
import { detached } from '../../../util/memoize.js';
import { selectCss } from '../../css/select.js';
import { decodeAs } from '../../encoding/bytes.js';
import { encodingOfLabel } from '../../encoding/labels.js';
import { Request, type RequestOptions } from '../../request/request.js';
import { inputType, isDisabled, isSubmitButton } from '../../tree/form-controls.js';
import { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { type NodeId, ROOT } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { describe, FLAG, isRecord, optionChecker, TEXT_OR_NULL, wrongType } from '../arguments.js';
import { type CallbackAndData, requestOptionsOf } from '../callback.js';
import type { Content } from '../content.js';
import { outputEncoding } from '../percent-encode.js';
import { bodyOf, urlEncoded } from './bodies.js';
import { buttonValue, controlsOf, type FormEntry, type FormField, slotsOf } from './controls.js';
import { fill, type FormFields } from './fill.js';
import { describeForm, locateForm } from './locate.js';

const SHORTEST_CHECKED_NAME = 4;

/** Whether one letter was added, dropped, changed, or swapped with the next. */
function isOneSlipFrom(typed: string, real: string): boolean {
  let at = 0;
  while (at < typed.length && typed[at] === real[at]) at++;
  const restMatches = (inTyped: number, inReal: number): boolean =>
    typed.slice(at + inTyped) === real.slice(at + inReal);
  const isSwap = typed[at] === real[at + 1] && typed[at + 1] === real[at] && restMatches(2, 2);
  return isSwap || restMatches(1, 1) || restMatches(1, 0) || restMatches(0, 1);
}

function isMisspelling(given: string, name: string): boolean {
  const [typed, real] = [given, name].map((text) => text.toLowerCase().replaceAll(/[^\p{L}\d]/gu, ''));
  if (typed === real) return true;
  // "line3" is a further field beside "line2".
  const differsInNumber = typed.replaceAll(/\d/g, '') === real.replaceAll(/\d/g, '');
  return Math.min(typed.length, real.length) >= SHORTEST_CHECKED_NAME && !differsInNumber && isOneSlipFrom(typed, real);
}

/** Scripts add fields, so a new name is welcome, unless it is nearly that of a field that was given no value. */
function checkSpelling(given: ReadonlySet<string>, names: ReadonlySet<string>): void {
  const unfilled = [...names].filter((name) => !given.has(name));
  for (const name of given) {
    const meant = names.has(name) ? undefined : unfilled.find((other) => isMisspelling(name, other));
    if (meant === undefined) continue;
    throw new WeirError(
      `The form has no field "${name}". Did you mean ${JSON.stringify(meant)}? ` +
        `To send it as it is, give form() the option { checkNames: false }.`,
    );
  }
}

export interface FormOptions {
  /** A CSS selector for the button to click, or `null` to click none. The default is the form's first. */
  readonly submitter?: string | null;
  /** With `false`, a field that looks like a misspelling of one of the form's is sent all the same. */
  readonly checkNames?: boolean;
}

const checkFormOptions = optionChecker<FormOptions>('form()', { submitter: TEXT_OR_NULL, checkNames: FLAG });

/** A form as it stands on the page. Submitting it doesn't change it. */
export class Form {
  readonly #content: Content;
  readonly #tree: Tree;
  readonly #element: NodeId;
  readonly #controls: readonly NodeId[];
  readonly #buttons: readonly NodeId[];
  /** `undefined` if the caller left it open. */
  readonly #chosenButton: NodeId | undefined;
  readonly #checksNames: boolean;

  /** @internal */
  constructor(content: Content, css: string | undefined, options: FormOptions) {
    checkFormOptions(options);
    const { submitter, checkNames } = options;
    // A form's controls may lie anywhere on the page, so `only` doesn't apply.
    const tree = content.wholeTree;
    const { form, control } = locateForm(tree, css, content.url);
    this.#content = content;
    this.#tree = tree;
    this.#element = form;
    this.#controls = controlsOf(tree, form);
    this.#buttons = this.#controls.filter((one) => isSubmitButton(tree, one));
    this.#checksNames = checkNames !== false;
    if (submitter === undefined) this.#chosenButton = this.#buttons.includes(control) ? control : undefined;
    else this.#chosenButton = submitter === null ? NONE : this.#findButton(submitter);
  }

  /** What the untouched form sends, in order. */
  get fields(): [name: string, value: string][] {
    const slots = slotsOf(this.#tree, this.#controls, this.#submitterFor({}), this.#encoding);
    return fill(slots, {}).map(([name, value]) => [name, typeof value === 'string' ? detached(value) : value.filename]);
  }

  /** The request that a browser would make, with `fields` filled in. */
  submit<Data = undefined>(fields: FormFields = {}, ...callbackAndData: CallbackAndData<Data>): Request {
    if (!isRecord(fields)) throw wrongType('The fields of submit()', 'an object of values by name', fields);
    const request = this.#requestFor(fields, requestOptionsOf('submit', callbackAndData));
    this.#content.madeRequests?.push({ call: 'submit', requests: [request] });
    return request;
  }

  /** @internal */
  [inspect.custom](_depth: number, { colors }: InspectOptions): string {
    return `Form ${describeForm(this.#tree, this.#element)} ${inspect(this.fields, { colors, maxStringLength: 80 })}`;
  }

  #requestFor(fields: FormFields, options: RequestOptions): Request {
    const submitter = this.#submitterFor(fields);
    const encoding = this.#encoding;
    const slots = slotsOf(this.#tree, this.#controls, submitter, encoding);
    if (this.#checksNames) checkSpelling(new Set(Object.keys(fields)), new Set(slots.map(({ name }) => name)));
    const entries = this.#withOriginalBytes(fill(slots, fields), slots);

    const method = asciiLowerCase(this.#setting(submitter, 'method'));
    if (method === 'dialog') throw new WeirError('The form has method="dialog", so a browser sends nothing.');
    const url = this.#action(submitter);
    if (method !== 'post') {
      this.#maskPasswords(entries, encoding);
      return new Request(`${url.split('?', 1)[0]}?${urlEncoded(entries, encoding)}`, options);
    }
    const { contentType, body } = bodyOf(asciiLowerCase(this.#setting(submitter, 'enctype')), entries, encoding);
    // Guards against forged requests look at the Origin.
    const origin = URL.parse(this.#content.urls.pageUrl)?.origin ?? 'null';
    const headers = { 'content-type': contentType, ...(origin === 'null' ? {} : { origin }) };
    return new Request(url, { method: 'POST', headers, body, ...options });
  }

  /** HTML: "pick an encoding for the form". Like browsers, this takes commas between the names too. */
  get #encoding(): string {
    const labels = this.#tree.attributeNamed(this.#element, 'accept-charset')?.split(/[\s,]+/) ?? [];
    const {
      urls,
      decoded: { wrongLabel },
    } = this.#content;
    return outputEncoding(
      labels.map((label) => encodingOfLabel(label)).find((name) => name !== null) ?? wrongLabel ?? urls.encoding,
    );
  }

  /**
   * A browser misreads UTF-8 that has a single-byte label, and so sends the form's own names and values back as the
   * bytes that came. The site relies on that, and on its label for what is typed.
   */
  #withOriginalBytes(entries: FormEntry[], slots: readonly FormField[]): FormEntry[] {
    const { wrongLabel, utf8 } = this.#content.decoded;
    if (wrongLabel === undefined || wrongLabel === 'utf-8') return entries;
    const own = new Set(slots.flatMap(({ name, value }) => [name, value]));
    // Not what the page wrote as a character reference, which a browser reads rightly.
    const isMisread = (text: string): boolean => own.has(text) && /[^\0-\x7f]/.test(text) && utf8.includes(text);
    const misread = (text: string): string => (isMisread(text) ? decodeAs(wrongLabel, Buffer.from(text)) : text);
    return entries.map(([name, value]) => [misread(name), typeof value === 'string' ? misread(value) : value]);
  }

  /** They go into the URL, under names that need not look like a secret's. */
  #maskPasswords(entries: readonly FormEntry[], encoding: string): void {
    const tree = this.#tree;
    const names = this.#controls
      .filter((control) => tree.isHtml(control, Name.Input) && inputType(tree, control) === 'password')
      .map((control) => tree.getAttribute(control, Name.Name));
    for (const entry of entries) if (names.includes(entry[0])) addPasswordField(urlEncoded([entry], encoding));
  }

  #findButton(query: string): NodeId {
    const matches = new Set(selectCss(this.#tree, [ROOT], query));
    const button = this.#buttons.find((one) => matches.has(one));
    if (button !== undefined) return button;
    throw new WeirError(
      `None of the form's submit buttons, of which it has ${this.#buttons.length}, matches "${query}".`,
    );
  }

  /** A button that `fields` gives the name and value of is the one that is clicked. */
  #submitterFor(fields: FormFields): NodeId {
    if (this.#chosenButton !== undefined) return this.#chosenButton;
    const tree = this.#tree;
    const enabled = this.#buttons.filter((button) => !isDisabled(tree, button));
    const named = enabled.find((button) => {
      const name = tree.getAttribute(button, Name.Name);
      const given = name !== null && Object.hasOwn(fields, name) ? fields[name] : null;
      return typeof given !== 'object' && String(given) === buttonValue(tree, button);
    });
    // ASP.NET's __doPostBack() calls form.submit(). With a button sent too, the server runs that button's handler.
    const isPostback = Boolean(fields.__EVENTTARGET);
    return named ?? (isPostback ? NONE : (enabled.at(0) ?? NONE));
  }

  #setting(submitter: NodeId, name: 'action' | 'method' | 'enctype'): string {
    const override = submitter === NONE ? null : this.#tree.attributeNamed(submitter, `form${name}`);
    return override ?? this.#tree.attributeNamed(this.#element, name) ?? '';
  }

  #action(submitter: NodeId): string {
    const urls = this.#content.urls;
    const action = trimAscii(this.#setting(submitter, 'action'));
    // An empty action means the page itself, whatever <base> says.
    const url = urls.link(action === '' ? urls.pageUrl : action);
    if (url !== null) return url;
    const cause =
      urls.pageUrl === 'about:blank' && !URL.canParse(action)
        ? 'is relative, and the page has no URL. Give parse() the option "url"'
        : 'is not an http or https URL';
    throw new WeirError(`Can't submit the form: its action, ${describe(action)}, ${cause}.`);
  }
}
