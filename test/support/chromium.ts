export { CHROMIUM, launchChromium } from './chromium.mjs';
