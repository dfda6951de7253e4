import { BooleanField, IntegerField, NameField } from '../../http/validation/fields.js';
import { MAX_BUYER_ID_LENGTH } from '../../http/validation/formats.js';

export const DEFAULT_HOLD_SECONDS = 120;

const MAX_HOLD_SECONDS = 604_800;
const MAX_REFERENCE_LENGTH = 255;

export class NewCheckout {
  @NameField(MAX_BUYER_ID_LENGTH, { description: "Who is signed in at the store. Another buyer's order is a 404." })
  buyerId!: string;

  @NameField(MAX_REFERENCE_LENGTH, {
    description: "The store's own cart or order. The first call binds the order to it, and the buyer can see it.",
  })
  reference!: string;

  @NameField(MAX_REFERENCE_LENGTH, {
    optional: true,
    description: "The present reference, when the store has given that one up. A free order's binding is final.",
  })
  replaces?: string;

  @IntegerField(0, MAX_HOLD_SECONDS, {
    optional: true,
    description: `\`expiresAt\` becomes now plus this, but never earlier than it was, and no later than \`createdAt\` plus the payment window plus this. Default ${DEFAULT_HOLD_SECONDS}.`,
  })
  holdSeconds?: number;

  @BooleanField({ optional: true, description: "It must match the sale's, or the order is a 404. Default false." })
  test?: boolean;
}
