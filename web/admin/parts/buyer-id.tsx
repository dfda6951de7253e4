import { Checkbox, TextInput } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import { t } from '../../shared/text.js';

// What a paste brings along unseen. The service compares IDs byte for byte.
const OUTER_SPACES = /^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu;

interface TypedId {
  typed: string;
  keepsSpaces: boolean;
}

/** In quotes, if its spaces would not show. */
export function visibleId(id: string): string {
  return id.match(OUTER_SPACES) ? `“${id}”` : id;
}

/** An ID that comes from an order is exact. */
export function typedId(given = ''): TypedId {
  return { typed: given, keepsSpaces: Boolean(given.match(OUTER_SPACES)) };
}

export function buyerIdOf({ typed, keepsSpaces }: TypedId): string {
  return keepsSpaces ? typed : typed.replace(OUTER_SPACES, '');
}

export function buyerIdError(_typed: string, values: TypedId): string | null {
  if (buyerIdOf(values) === '') return t('Fill this in');
  // A browser reads these as steps in the path.
  return /^\.\.?$/.test(buyerIdOf(values)) ? t('This ID works only through the API') : null;
}

export function BuyerIdField<Values extends TypedId>({ form }: { form: UseFormReturnType<Values> }) {
  return (
    <>
      <TextInput data-autofocus label={t('Buyer ID')} {...form.getInputProps('typed')} />
      {form.values.typed.match(OUTER_SPACES) && (
        <Checkbox
          label={t('The spaces around it are part of the ID')}
          description={t('Unless you tick this, they are dropped.')}
          {...form.getInputProps('keepsSpaces', { type: 'checkbox' })}
        />
      )}
    </>
  );
}
