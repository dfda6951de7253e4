import { config, openShop } from './shop.js';

await openShop(config);
