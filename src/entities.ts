import { Activity } from './auth/admin-keys/activity.entity.js';
import { AdminKey } from './auth/admin-keys/admin-key.entity.js';
import { Ban } from './bans/ban.entity.js';
import { Delivery } from './events/delivery.entity.js';
import { Webhook } from './events/webhook.entity.js';
import { Follow } from './inbox/follow.entity.js';
import { BuyerMessage, SaleMessage } from './inbox/message.entity.js';
import { Region } from './regions/region.entity.js';
import { Joins, StoredFront } from './room/front/front.entity.js';
import { Secret } from './room/secret.entity.js';

/** Listed by hand, since a bundle has no files to search. Migrations make their tables. */
export const ENTITIES = [
  Activity,
  AdminKey,
  Ban,
  Delivery,
  Webhook,
  Follow,
  BuyerMessage,
  SaleMessage,
  Region,
  StoredFront,
  Joins,
  Secret,
];
