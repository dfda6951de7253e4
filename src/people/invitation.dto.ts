import { Field, IntegerField, NameField } from '../http/validation/fields.js';
import { MAX_INVITATIONS } from './invitees.js';

// More would pass the bound on a JSON body. A file can hold all.
const MAX_IN_LIST = 50_000;

function TextsField(description: string): PropertyDecorator {
  return Field(
    `must be a list of 1 to ${MAX_IN_LIST} texts`,
    (texts) => Array.isArray(texts) && texts.length > 0 && texts.length <= MAX_IN_LIST,
    { type: [String], minItems: 1, maxItems: MAX_IN_LIST },
    { code: 'text_list', params: { max: MAX_IN_LIST }, optional: true, description },
  );
}

export class NewInvitations {
  @TextsField('Personal codes of 8 to 64 characters, none of them twice.')
  codes?: unknown[];

  @TextsField('Buyers who need no code.')
  buyerIds?: unknown[];

  @IntegerField(1, MAX_INVITATIONS, {
    optional: true,
    description: 'How many codes to make. Needs an `Idempotency-Key`.',
  })
  generate?: number;
}

export class InvitationFileQuery {
  @NameField(40, {
    optional: true,
    description: "A CSV's encoding, such as `gb18030`. Default: `utf-8`. A byte order mark overrules it.",
  })
  charset?: string;
}
