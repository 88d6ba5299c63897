import { expect, it } from 'vitest';
import { site } from '../../../support/crawling.js';
import { describeWithChromium } from '../../../support/needs.js';
import { scripted, sharedRenderer } from './support.js';

const WHEN_LATE = `const end = Date.now() + 1500, isLate = () => Date.now() > end, show = () => say('late');`;
const worker = (code) => `new Worker(URL.createObjectURL(new Blob([${JSON.stringify(code)}])))`;

describeWithChromium('a page whose scripts have work pending', () => {
  const { render } = sharedRenderer({ renderTabs: 8 });
  const renderAll = async (codes) => {
    const routes = Object.values(codes).map((code, n) => [`/${n}`, scripted(WHEN_LATE + code, '<b>0</b>')]);
    const { origin } = await site(Object.fromEntries(routes));
    const results = await Promise.all(routes.map(([path]) => render(origin + path)));
    return Object.fromEntries(Object.keys(codes).map((name, n) => [name, [...results[n].said, ...results[n].notices]]));
  };
  const tick = `document.querySelector('b').textContent++`;

  it('is taken once that work has brought its content', async () => {
    const codes = {
      interval: `const id = setInterval(() => isLate() && (clearInterval(id), show()), 100)`,
      countdown: `const id = setInterval(() => ${tick} === 3 && (clearInterval(id), show()), 900)`,
      timer: `setTimeout(show, 5500)`,
      frames: `(function poll() { isLate() ? show() : requestAnimationFrame(poll); })()`,
      worker: `const it = ${worker('postMessage(0); setTimeout(() => postMessage(1), 1500)')};
        it.onmessage = ({ data }) => data && (show(), it.terminate())`,
      animation: `await document.body.animate({ opacity: [0, 1] }, 1500).finished; show()`,
      frame: `document.body.appendChild(document.createElement('iframe')).contentWindow.setTimeout(show, 1500)`,
      task: `scheduler.postTask(show, { delay: 1500 })`,
      text: `window.show = show; setTimeout('show()', 1500)`,
    };
    expect(await renderAll(codes)).toEqual(Object.fromEntries(Object.keys(codes).map((name) => [name, ['late']])));
  });

  it('is taken with a notice if the work goes on or is far off, and with none if it was called off', async () => {
    const notice = (words) => [expect.stringContaining(`it still had ${words}`)];
    expect(
      await renderAll({
        poll: `setInterval(() => {}, 200)`,
        far: `setTimeout(show, 20_000)`,
        carousel: `setInterval(() => ${tick}, 8000)`,
        cancelled: `clearInterval(setTimeout(show, 4000)); cancelAnimationFrame(requestAnimationFrame(show))`,
        session: `setTimeout(show, 1_800_000)`,
      }),
    ).toEqual({
      poll: notice('an interval of 200 ms'),
      far: notice('a timer of 20000 ms'),
      carousel: notice('an interval of 8000 ms'),
      cancelled: [],
      session: [],
    });
  });

  it('is not held by a clock, and is by a poll beside it', async () => {
    const clock = `setInterval(() => ${tick} === 1 && say('second tick'), 2200);`;
    const poll = `let n = 0; const id = setInterval(() => ++n === 35 && (clearInterval(id), show()), 100)`;
    const { alone, beside } = await renderAll({ alone: clock, beside: clock + poll });
    expect(alone).toEqual([expect.stringContaining('an interval of 2200 ms')]);
    expect(beside[0]).toBe('late');
  });
});
