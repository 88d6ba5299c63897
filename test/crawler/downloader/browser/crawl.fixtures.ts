export const NO_BROWSER = { chromium: '/no/such/chromium' };
