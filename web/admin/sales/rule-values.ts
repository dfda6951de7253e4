import type { FormErrors } from '@mantine/form';
import { type Count, countOrNull, numberOf } from '../../shared/count.js';
import { t } from '../../shared/text.js';
import type { Sale } from '../api/types.js';
import { countFrom, required } from '../parts/fields.js';
import { instantOf, msOf, timeError } from '../parts/time-field.js';

// Access rules and groups as a form holds them, and the way there and back.

const CODE_LENGTH = { min: 6, max: 64 };

/** What a sale's rules and items must keep within. */
export interface SaleFrame {
  startsAt: string;
  endsAt: string;
  limitPerBuyer: Count | null;
}

export interface AccessValues {
  kind: Sale['access'][number]['kind'];
  claim: string;
  values: string[];
  code: string;
  startsAt: string;
}

export interface GroupValues {
  id: string;
  limitPerBuyer: Count;
}

export const BLANK_ACCESS: AccessValues = { kind: 'claim', claim: '', values: [], code: '', startsAt: '' };
export const BLANK_GROUP: GroupValues = { id: '', limitPerBuyer: 1 };

export function accessValues({ kind, claim, values, code, startsAt }: Sale['access'][number]): AccessValues {
  return { kind, claim: claim ?? '', values: values ?? [], code: code ?? '', startsAt: startsAt ?? '' };
}

/** Whom a saved rule admits. */
export function buyersText({ kind, claim, values }: Sale['access'][number]): string {
  if (kind === 'claim')
    return t('Members whose {claim} is one of: {values}', { claim: claim ?? '', values: values?.join(', ') ?? '' });
  return t(({ invited: 'With an invitation', everyone: 'Everyone', code: 'With a presale code' } as const)[kind]);
}

export function accessBody({ kind, claim, values, code, startsAt }: AccessValues) {
  return {
    ...(kind === 'claim' && { claim: claim.trim(), values }),
    ...(kind === 'code' && { code: code.trim() }),
    ...(kind === 'invited' && { invited: true as const }),
    startsAt: instantOf(startsAt),
  };
}

export function groupBody({ id, limitPerBuyer }: GroupValues) {
  return { id: id.trim(), limitPerBuyer: countOrNull(limitPerBuyer) };
}

export function timeInSaleError(time: string, { startsAt, endsAt }: SaleFrame): string | null {
  const isOutside = msOf(time) < msOf(startsAt) || msOf(time) > msOf(endsAt);
  return isOutside ? t('This is outside the sale’s time') : timeError(time);
}

export function limitError(typed: Count, sale: SaleFrame): string | null {
  const limit = numberOf(sale.limitPerBuyer ?? '');
  return numberOf(typed) > limit
    ? t('The sale allows at most {limit}', { limit })
    : countFrom(1, { isOptional: true })(typed);
}

export function accessErrors({ kind, claim, values, code, startsAt }: AccessValues, sale: SaleFrame): FormErrors {
  const { length } = code.trim();
  const isCodeBad = length < CODE_LENGTH.min || length > CODE_LENGTH.max;
  return {
    ...(kind === 'claim' && { claim: required(claim), values: required(values.join('')) }),
    ...(kind === 'code' && isCodeBad && { code: t('Use {min} to {max} characters', CODE_LENGTH) }),
    startsAt: timeInSaleError(startsAt, sale),
  };
}

export function groupErrors({ id, limitPerBuyer }: GroupValues, sale: SaleFrame, isIdTaken: boolean): FormErrors {
  return {
    id: required(id) ?? (isIdTaken ? t('Another group has this name') : null),
    limitPerBuyer: limitError(limitPerBuyer, sale),
  };
}
