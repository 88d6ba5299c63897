/** Carries out a request's actions in its tab. */
import type { Page as Driver } from 'playwright-core';
import type { BrowserAction } from '../../../document/request/actions.js';
import { faultOf } from '../faults.js';
import {
  aimScript,
  checkScript,
  type ElementQuery,
  fillScript,
  type PageMeasure,
  READ_STATE,
  SCROLL_TO_END,
  type ElementLack,
} from './action-scripts.js';
import type { Interception } from './interception.js';
import type { RenderNotices } from './notices.js';
import { FORGET_LOOPS, type PageActivity } from './page-scripts.js';
import type { SubRequests } from './sub-requests.js';
import type { TabView } from './view.js';

/** Some feeds have no end. */
const MAX_SCROLLS = 200;
/** A longer text goes in at once. */
const MAX_TYPED_LENGTH = 200;
/** Once a repeated step has had its effect, the next follows after this many samples without a change. */
const CALM_SAMPLES = 2;

export interface ActionParts {
  readonly driver: Driver;
  readonly view: TabView;
  readonly interception: Interception;
  readonly subRequests: SubRequests;
  readonly notices: RenderNotices;
  readonly timeoutMs: number;
}

type ActionOf<Kind extends string> = Extract<BrowserAction, Record<Kind, unknown>>;

function isLack(result: unknown): result is ElementLack {
  return result === 'unknown' || result === 'missing' || result === 'unready';
}

/** A page is whole without a field's suggestions, or the answer to a cookie banner. */
function isForData(action: BrowserAction): boolean {
  return 'click' in action ? action.optional !== true || action.times !== undefined : !('fill' in action);
}

function hasGrown(before: PageMeasure, after: PageMeasure): boolean {
  return after.elements > before.elements || after.height > before.height;
}

export class ActionRunner {
  /** How many of the actions were begun. */
  begun: number = 0;
  private name: string = '';
  /** A `waitFor` follows, so a request that never ends need not fail the page. */
  private hasOwnMeasure: boolean = false;
  private lastStep: { readonly at: number; readonly requests: number } = { at: performance.now(), requests: -1 };

  constructor(private readonly parts: ActionParts) {}

  private get isOver(): boolean {
    return this.parts.view.hasLeft || this.parts.interception.errorStatus !== undefined;
  }

  /** It ends early if the page leaves for another, or an action leads to an error page. */
  async run(actions: readonly BrowserAction[], endsWithWait: boolean): Promise<void> {
    const { view, interception, subRequests } = this.parts;
    this.hasOwnMeasure = endsWithWait;
    if (!('waitFor' in actions[0])) await this.rest();
    for (const [index, action] of actions.entries()) {
      if (this.isOver) return;
      const next = actions.at(index + 1);
      this.name = `actions[${index}]`;
      this.hasOwnMeasure = next === undefined ? endsWithWait : 'waitFor' in next;
      if ('waitFor' in action) {
        view.beginStep(this.name);
        if ((await view.settle(action.waitFor)) !== undefined) this.begun = index + 1;
        continue;
      }
      interception.isActing = true;
      subRequests.lostData.beginAction(isForData(action));
      this.begun = index + 1;
      if ('click' in action) await this.click(action);
      else if ('scroll' in action) await this.scroll(action);
      else if ('fill' in action) await this.fill(action);
      else await this.press(action);
    }
  }

  private async click({ click: selector, times, optional = false }: ActionOf<'click'>): Promise<void> {
    const { driver, view, notices } = this.parts;
    const isReady = async (): Promise<boolean> => (await this.runOn(selector, checkScript)) === 'ready';
    const isNeeded = times === undefined && !optional;
    for (let clicks = 0; clicks < (times ?? 1) && !this.isOver; clicks++) {
      await this.beginStep();
      const before = await this.readState();
      const point = await (isNeeded ? this.waitToRunOn(selector, aimScript) : this.runOn(selector, aimScript));
      if (isLack(point)) {
        if (clicks === 0 && !optional && point === 'missing' && !view.hasLeft)
          notices.add('click', `nothing matched ${JSON.stringify(selector)}, in ${this.name}`);
        return;
      }
      if (point !== 'done') await driver.mouse.click((point as { x: number }).x, (point as { y: number }).y);
      const hasChanged = async (): Promise<boolean> => (await this.readState()).digest !== before.digest;
      await this.rest(clicks + 1 < (times ?? 1) ? async () => (await hasChanged()) && isReady() : undefined);
      if (times !== undefined && !(await hasChanged())) return;
    }
  }

  private async scroll({ times }: ActionOf<'scroll'>): Promise<void> {
    const { view, notices } = this.parts;
    for (let scrolls = 0; scrolls < (times ?? MAX_SCROLLS); scrolls++) {
      await this.beginStep();
      const before = await this.readState();
      const grew = async (): Promise<boolean> => hasGrown(before, await this.readState());
      await view.evaluate(SCROLL_TO_END, true);
      await this.rest(scrolls + 1 < (times ?? MAX_SCROLLS) ? grew : undefined);
      if (this.isOver || !(await grew())) return;
    }
    if (times === undefined) notices.add('scroll', `it still grew after ${MAX_SCROLLS} scrolls. times can raise that`);
  }

  private async fill({ fill: selector, value }: ActionOf<'fill'>): Promise<void> {
    const { keyboard } = this.parts.driver;
    await this.beginStep();
    const result = await this.waitToRunOn(selector, (query) => fillScript(query, value));
    if (typeof result === 'object') {
      const { problem } = result as { problem: string };
      throw faultOf('action', `${JSON.stringify(selector)} can't be filled in, in ${this.name}: ${problem}`);
    }
    if (result === 'type') {
      await keyboard.press('Delete');
      // A typed line break would be Enter, and submit the form.
      const isTyped = value.length <= MAX_TYPED_LENGTH && !/[\n\r]/.test(value);
      await (isTyped ? keyboard.type(value) : keyboard.insertText(value));
    }
    await this.rest();
  }

  private async press({ press: key }: ActionOf<'press'>): Promise<void> {
    await this.beginStep();
    await this.parts.driver.keyboard.press(key);
    await this.rest();
  }

  /** A step often loads a page's worth, so the host's delay lies between those that made requests. */
  private async beginStep(): Promise<void> {
    const { view, subRequests, interception } = this.parts;
    const waitMs = this.lastStep.at + interception.delayMs - performance.now();
    if (waitMs > 0 && subRequests.events !== this.lastStep.requests) await view.pause(waitMs);
    this.lastStep = { at: performance.now(), requests: subRequests.events };
    view.beginStep(this.name);
    await view.evaluate(FORGET_LOOPS, false);
  }

  /** `hasEffect` lets a step that will be repeated end before the page is wholly at rest. */
  private async rest(hasEffect?: () => Promise<boolean>): Promise<void> {
    const { view, subRequests, notices, timeoutMs } = this.parts;
    const giveUpAt = this.hasOwnMeasure ? performance.now() + timeoutMs / 2 : Infinity;
    view.settling.quietSamples = 0;
    await view.rest(async ({ work }: PageActivity) => {
      if (performance.now() > giveUpAt && (hasEffect === undefined || (await hasEffect()))) {
        const { awaited } = subRequests;
        if (awaited !== undefined) notices.add('busy', `it was still waiting for ${awaited}`);
        return true;
      }
      const isCalm = view.settling.quietSamples >= CALM_SAMPLES && work.dueInMs === undefined;
      return isCalm && hasEffect !== undefined && hasEffect();
    });
  }

  private readState(): Promise<PageMeasure> {
    return this.parts.view.evaluate<PageMeasure>(READ_STATE, true);
  }

  /** The browser's own engine goes first, since weir's needs a copy of the page. */
  private async runOn(selector: string, script: (query: ElementQuery) => string): Promise<unknown> {
    const { view } = this.parts;
    const result = await view.evaluate(script(selector), true);
    if (result !== 'unknown') return result;
    const { page } = await view.take();
    const matches = new Set(page.css(selector).map(({ element }) => element));
    const counts = new Map<string, number>();
    const places: [string, number][] = [];
    for (const { element, tag } of page.css('*')) {
      const index = counts.get(tag ?? '') ?? 0;
      counts.set(tag ?? '', index + 1);
      if (matches.has(element)) places.push([tag ?? '', index]);
    }
    return view.evaluate(script(places), true);
  }

  /** The step's timeout ends the wait. */
  private async waitToRunOn(selector: string, script: (query: ElementQuery) => string): Promise<unknown> {
    const { view } = this.parts;
    for await (const _ of view.sample()) {
      const result = await this.runOn(selector, script);
      const quoted = JSON.stringify(selector);
      view.lack = result === 'unready' ? `${quoted} was still hidden or disabled` : `nothing matched ${quoted}`;
      if (!isLack(result)) {
        view.lack = undefined;
        return result;
      }
      await view.checkNotLogin();
    }
    // The page has left, and the next one gets this action.
    this.begun--;
    return 'missing';
  }
}
