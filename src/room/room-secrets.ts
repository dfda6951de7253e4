import { createHmac, randomBytes } from 'node:crypto';
import type { Provider } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { Database } from '../database/database.js';
import { Secret } from './secret.entity.js';

const NAME = 'ROOM_SECRET';

/** In each list the first signs, and all are accepted. */
export class RoomSecrets {
  constructor(readonly forPasses: string[]) {}

  /** The shop's own server holds the secret too, and must never take a ticket or a challenge for a pass. */
  derived(purpose: 'tickets' | 'challenges'): string[] {
    return this.forPasses.map((secret) => createHmac('sha256', secret).update(purpose).digest('base64url'));
  }
}

export const ROOM_SECRETS: Provider = {
  provide: RoomSecrets,
  inject: [Settings, Database],
  async useFactory({ room }: Settings, database: Database): Promise<RoomSecrets> {
    const secret = room.secret ?? (await generatedSecret(database));
    return new RoomSecrets(room.secondarySecret ? [secret, room.secondarySecret] : [secret]);
  },
};

/** Of instances that start together, the first to write decides. */
async function generatedSecret({ manager }: Database): Promise<string> {
  if (!(await manager.existsBy(Secret, { name: NAME }))) {
    const row = { name: NAME, secret: randomBytes(32).toString('hex') };
    await manager.createQueryBuilder().insert().into(Secret).values(row).orIgnore().execute();
  }
  return (await manager.findOneByOrFail(Secret, { name: NAME })).secret;
}
