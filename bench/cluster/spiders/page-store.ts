import KeyvRedis from '@keyv/redis';
import MeasuredShop from './shop.ts';

const redisUrl = process.argv[process.argv.indexOf('--cluster') + 1];

export default class ShopWithPageStore extends MeasuredShop {
  settings = { delayMs: 0, pageStore: new KeyvRedis(redisUrl) };
}
