import { type Page, Request, Spider } from 'weir-crawler';

const START_URL = 'http://127.0.0.1:8123/login';
const PASSWORD_FIELD = 'input[type=password]';

/** Logs in with the site's own form, and reads the page that it leads to. weir keeps the cookies. */
export default class Shop extends Spider {
  name = 'shop';
  allowedDomains = ['127.0.0.1'];
  // The field that identifies an item, so that a reparse can say what changed.
  key = 'order';
  // This site is on your own machine. Remove the next line before you crawl anyone else's.
  settings = { delayMs: 0, proxy: 'off' };

  *start() {
    // `-a url=...` starts somewhere else.
    yield new Request(this.args.url ?? START_URL);
  }

  *parse(page: Page) {
    if (page.css(PASSWORD_FIELD).length === 0) {
      yield page.follow(page.css('a[href*=login]'));
      return;
    }
    // A variable keeps the password out of the code and out of your shell's history.
    const { LOGIN_USERNAME: username = 'demo', LOGIN_PASSWORD: password = 'demo' } = process.env;
    // The form's other fields, such as its hidden token, are sent as the page has them.
    yield page.form(PASSWORD_FIELD).submit({ username, password }, this.account);
  }

  *account(page: Page) {
    // Most sites refuse a login with status 200, so only the page can tell.
    if (page.css(PASSWORD_FIELD).length > 0) {
      throw new Error(`The login was refused. Set LOGIN_USERNAME and LOGIN_PASSWORD. ${page.css('.error').text()}`);
    }
    for (const row of page.table('#orders')) {
      yield { order: row.Order, product: row.Product, total: row.Total };
    }
  }
}
