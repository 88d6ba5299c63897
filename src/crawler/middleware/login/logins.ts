import { isGone, isTransient } from '../../../document/request/statuses.js';
import { WeirError } from '../../../util/errors.js';
import { isLoginPath, looksLikeLogin } from '../../../util/login-urls.js';
import { maskSecrets } from '../../../util/masking.js';
import { isRedirect, resolveLocation } from '../../downloader/location.js';
import { Postponed } from '../../model/errors.js';
import { digestOf } from '../../model/fingerprint.js';
import type { Claim, KeyValueState } from '../../model/job-state.js';
import type { QueuedRequest } from '../../model/queued-request.js';
import { headerOf, type StoredResponse } from '../../model/response.js';
import { type LoginGuard, type TrailStep, type Trail, waitOutRetries } from '../lookahead.js';
import type { Attempt, Fetch, MiddlewareContext } from '../middleware.js';
import { testPage } from '../page-tests.js';
import type { SendOnceMiddleware } from '../send-once.js';
import { LoginRun } from './login-run.js';

const MAX_KNOWN_FORMS = 100;

/** The requests of one session that are under way, and the login that the others wait for. */
class SessionGate {
  /** Resolves when the login has ended. */
  loggingIn: Promise<void> | undefined;
  hasLoggedIn: boolean = false;
  /** The URL of a page that was refused while another's login was due. */
  alsoRefused: string | undefined;
  /** How many requests have been let through, and how many have not come back. */
  entered: number = 0;
  underWay: number = 0;
  private onIdle: (() => void) | undefined;

  async pass<Result>(send: () => Promise<Result>): Promise<Result> {
    this.entered++;
    this.underWay++;
    try {
      return await send();
    } finally {
      if (--this.underWay === 0) this.onIdle?.();
    }
  }

  async idle(): Promise<void> {
    if (this.underWay > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
  }
}

/** Its URL is enough to ask for it again. */
function isPlainPage({ method, render, fileFolder }: QueuedRequest): boolean {
  return method === 'GET' && render === undefined && fileFolder === undefined;
}

function withoutQuery(url: string): string {
  return url.split(/[?#]/, 1)[0];
}

/**
 * Logs a session in when the spider says that it is logged out. The login is no part of the frontier or the cache:
 * after a kill the same refusal begins a new one, and a reparse has only the pages that were let in.
 */
export class SessionLogins implements LoginGuard {
  private readonly gates: Map<string | undefined, SessionGate> = new Map();
  /** Where logins have posted to, which is often where the form is too. */
  private readonly knownForms: Set<string> = new Set();
  /** For each session, the URL of a page that a login has opened. */
  private readonly opened: KeyValueState<string>;

  constructor(
    private readonly context: MiddlewareContext,
    private readonly sendOnce: SendOnceMiddleware,
  ) {
    this.opened = context.jobState.notes('opened');
  }

  mayLeadToLogin(from: string, to: string): boolean {
    if (this.isLoginUrl(to)) return true;
    const [{ pathname }, target] = [new URL(from), new URL(to)];
    const isWayBack = (value: string): boolean => withoutQuery(value).endsWith(pathname);
    return pathname !== '/' && target.pathname !== pathname && [...target.searchParams.values()].some(isWayBack);
  }

  /** For an earlier crawl's page, which a spider without `isLoggedOut` may have stored. */
  async isRefusal(claim: Claim, response: StoredResponse): Promise<boolean> {
    if (!isRedirect(response)) return testPage(this.context, 'isLoggedOut', claim, response);
    const target = resolveLocation(headerOf(response, 'location') ?? '', response.url);
    return target !== null && this.mayLeadToLogin(response.url, target.href);
  }

  async run(attempt: Attempt, load: () => Promise<Trail>, next: Fetch): Promise<Trail> {
    const { session } = attempt.claim.request;
    const gate = this.gates.get(session) ?? new SessionGate();
    this.gates.set(session, gate);
    if (gate.loggingIn === undefined) {
      const [hadCompany, number] = [gate.underWay > 0, gate.entered + 1];
      const [trail, refusal] = await gate.pass(() => this.loadAndTest(load));
      if (refusal === undefined || (gate.hasLoggedIn && this.isAskedFor(attempt.claim, trail))) return trail;
      // It is looked at again, since another request may have been refused first.
      if ((gate as SessionGate).loggingIn === undefined) {
        const recovered = this.recover(gate, attempt, refusal, hadCompany || gate.entered > number, load, next);
        const open = (): undefined => (gate.loggingIn = undefined);
        gate.loggingIn = recovered.then(open, open);
        return recovered;
      }
      if (isPlainPage(attempt.claim.request)) gate.alsoRefused = attempt.claim.request.url;
    }
    attempt.lease.end();
    await gate.loggingIn;
    // Back to its host's queue, so that it passes this gate again just before it is sent.
    throw new Postponed();
  }

  /** The refused request goes first and alone, so a second refusal shows that the login is at fault. */
  private async recover(
    gate: SessionGate,
    attempt: Attempt,
    first: TrailStep,
    hadCompany: boolean,
    load: () => Promise<Trail>,
    next: Fetch,
  ): Promise<Trail> {
    const { context } = this;
    const { request } = attempt.claim;
    const key = digestOf(request.session ?? '');
    attempt.lease.end();
    // A late refusal would replace the login's cookie with a guest's.
    await gate.idle();
    // After a kill in the login, a refused POST must not pass for one that the site may have acted on.
    await context.jobState.written();
    // A session can end again at any moment, but a password that has never worked is tried once.
    for (let [refusal, loginsLeft] = [first, gate.hasLoggedIn ? 2 : 1]; ; hadCompany = false) {
      const login = new LoginRun(context, attempt, next);
      context.signals.emit('loginStarted');
      await login.run(refusal, hadCompany).catch((error: unknown) => {
        throw error instanceof WeirError ? this.stop(error) : error;
      });
      for (const url of login.postedTo)
        if (this.knownForms.size < MAX_KNOWN_FORMS) this.knownForms.add(withoutQuery(url));
      // Or the login's cookie would pass for that of a gate on its way.
      attempt.claim.askedAt = Date.now();
      const [trail, again] = await waitOutRetries(context, () => this.loadAndTest(load));
      if (again === undefined && isPlainPage(request)) this.opened.set(key, request.url);
      if (
        again === undefined ||
        // This user may not see the page, if another that needs the login is open.
        (again.response.status === 403 &&
          ((await login.opens(this.opened.get(key) ?? gate.alsoRefused)) || (await login.endsInside()))) ||
        // Some sites show guests a 404. One that stays after a good login is a broken link.
        ((isGone(again.response) || this.isAskedFor(attempt.claim, trail)) && !(await this.endsLoggedOut(login)))
      ) {
        gate.hasLoggedIn = true;
        return trail;
      }
      refusal = again;
      if (--loginsLeft > 0) continue;
      const whose = request.session === undefined ? '' : ` of the session ${JSON.stringify(request.session)}`;
      const message =
        `The login${whose} did not help: after login(), isLoggedOut() is still true for ${request.url}. ${login.outcome} ` +
        'Check the password, and that this page is open to the user and is no logout link.';
      throw this.stop(new WeirError(maskSecrets(message)));
    }
  }

  /** Every request stays in the frontier, so the crawl can go on once the login is mended. */
  private stop(error: WeirError): Postponed {
    this.context.signals.emit('fault', error);
    return new Postponed();
  }

  private isLoginUrl(url: string): boolean {
    return looksLikeLogin(new URL(url)) || this.knownForms.has(withoutQuery(url));
  }

  private async endsLoggedOut({ last }: LoginRun): Promise<boolean> {
    return last === undefined || testPage(this.context, 'isLoggedOut', last.attempt.claim, last.response);
  }

  /** A spider that asks for the login page itself gets it, whether or not it is logged in. */
  private isAskedFor({ request }: Claim, { steps, unseen }: Trail): boolean {
    const isDirect = steps.length === 1 && unseen === undefined && request.redirectedFrom === undefined;
    return isDirect && isLoginPath(new URL(request.url).pathname);
  }

  private async loadAndTest(load: () => Promise<Trail>): Promise<[Trail, refusal: TrailStep | undefined]> {
    const trail = await load();
    const refusal = await this.findRefusal(trail);
    // The site has not acted on it, so even a POST may be sent again.
    if (refusal !== undefined) this.sendOnce.forget(trail.steps[0].attempt);
    return [trail, refusal];
  }

  /** Gives the page for `login`, if the trail is logged out. */
  private async findRefusal({ steps, unseen }: Trail): Promise<TrailStep | undefined> {
    const test = ({ attempt, response }: TrailStep): Promise<boolean> =>
      testPage(this.context, 'isLoggedOut', attempt.claim, response);
    const last = steps[steps.length - 1];
    const { status } = last.response;
    if (!isRedirect(last.response) && status !== 304 && !isTransient(status) && (await test(last))) return last;
    // The spider may go by the redirect, or by a URL that robots.txt or allowedDomains keeps out of reach.
    for (const [at, step] of steps.entries()) {
      const target = (steps.at(at + 1)?.attempt ?? unseen)?.claim.request.url;
      if (target === undefined || !this.isLoginUrl(target) || !isRedirect(step.response)) continue;
      if (step === last && unseen !== undefined) {
        const response = { ...last.response, url: target, status: 200, headers: [], body: new Uint8Array() };
        const standIn = { attempt: { ...last.attempt, claim: unseen.claim }, response, isStandIn: true };
        if (await test(standIn)) return standIn;
      } else if (!this.isLoginUrl(last.response.url)) continue;
      if (await test(step)) return last;
    }
    return undefined;
  }
}
