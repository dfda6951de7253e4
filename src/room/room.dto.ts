import { Field } from '../http/validation/fields.js';
import { isText } from '../http/validation/formats.js';
import * as schema from '../http/schemas.js';

// Leaves room for spaces around the longest code.
const MAX_CODE_LENGTH = 200;
const MAX_TOKEN_LENGTH = 2048;
const MAX_SOLUTION_LENGTH = 12_000;

/** What the text says is judged later, so an empty one is as good as a wrong one. */
function CredentialField(max: number, description: string, optional = true): PropertyDecorator {
  return Field(
    `must be text of at most ${max} characters`,
    (text) => isText(text, 0, max),
    { type: 'string', maxLength: max },
    { optional, code: 'text', params: { max }, description },
  );
}

export const CodeField = (): PropertyDecorator => CredentialField(MAX_CODE_LENGTH, 'For an access rule that has one.');

export const PassField = (): PropertyDecorator =>
  CredentialField(MAX_TOKEN_LENGTH, "From the waiting room, if the sale has one. The shop's server needs none.");

export const SolutionField = (): PropertyDecorator =>
  CredentialField(MAX_SOLUTION_LENGTH, "If the sale has a challenge: ALTCHA's payload, or the captcha's response.");

export class NewTicket {
  @SolutionField()
  solution?: string;

  @CodeField()
  code?: string;
}

export class NewPass {
  @CredentialField(MAX_TOKEN_LENGTH, 'As it was issued.', false)
  ticket!: string;
}

export const TICKET_SCHEMA = schema.named(
  'Ticket',
  schema.object(
    {
      ticket: schema.text,
      buyerId: schema.text,
      place: {
        ...schema.nullable(schema.number),
        description: "Null before the buyer's start: a `key` of the room will give it.",
      },
      lotId: {
        ...schema.text,
        description: 'What the lot follows in place of `buyerId`: a person, or a personal code.',
      },
      startId: { ...schema.text, description: "Which of the room's `laterStarts` it waits for." },
    },
    ['lotId', 'startId'],
  ),
);

export const PASS_SCHEMA = schema.named('Pass', schema.object({ pass: schema.text, expiresAt: schema.time }));
