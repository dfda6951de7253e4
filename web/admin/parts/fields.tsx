import { Group, Input, NativeSelect, TextInput, type TextInputProps } from '@mantine/core';
import { useId } from 'react';
import { type Count, countOrNull, numberOf } from '../../shared/count.js';
import { decimalsOf, toMajor, toMinor } from '../../shared/money.js';
import { t } from '../../shared/text.js';

const MAX_COUNT = 1e9;

export function required(value: string): string | null {
  return value.trim() === '' ? t('Fill this in') : null;
}

export function countFrom(min: number, { isOptional = false, max = MAX_COUNT } = {}) {
  return (typed: Count): string | null => {
    const count = countOrNull(typed);
    const isGood = count === null ? isOptional : Number.isInteger(count) && count >= min && count <= max;
    return isGood ? null : t('Enter a whole number from {min} to {max}', { min, max });
  };
}

export function amountError(major: string, currency: string): string | null {
  if (toMinor(major, currency) !== undefined) return null;
  return t('Enter an amount such as {example}', { example: toMajor(19 * 10 ** decimalsOf(currency), currency) });
}

export function slugError(id: string): string | null {
  if (/^[a-z0-9][a-z0-9-]{0,63}$/.test(id)) return null;
  return t('Use up to 64 small letters, digits and hyphens');
}

/** Plain text, to be read with `numberOf`. A field that filters keys would turn 1万 into 1, and 1,5 into 15. */
export function CountField(props: TextInputProps) {
  return <TextInput inputMode="numeric" autoComplete="off" {...props} />;
}

/** Holds the amount as it was typed, in major units. */
export function MoneyField({ currency, ...input }: TextInputProps & { currency: string }) {
  const unit = <span style={{ fontSize: 12 }}>{currency}</span>;
  return <TextInput inputMode="decimal" autoComplete="off" rightSection={unit} rightSectionWidth={44} {...input} />;
}

export type Controlled<Value> = Omit<TextInputProps, 'value' | 'onChange'> & {
  value?: Value;
  onChange: (value: Value) => void;
};

export interface Duration {
  amount: Count;
  unitSeconds: number;
}

/** In the largest unit that fits. */
export function durationOf(seconds: number): Duration {
  const unitSeconds = [3600, 60].find((unit) => seconds % unit === 0) ?? 1;
  return { amount: seconds / unitSeconds, unitSeconds };
}

/** NaN for a text that is no number. By way of hundredths, so that 1.1 hours are a whole number of seconds. */
export function secondsOf({ amount, unitSeconds }: Duration): number {
  return (Math.round(numberOf(amount) * 100) * unitSeconds) / 100;
}

export function DurationField({ value, onChange, label, description, error }: Controlled<Duration>) {
  const id = useId();
  const { amount, unitSeconds } = value!;
  return (
    <Input.Wrapper id={id} label={label} description={description} error={error}>
      <Group gap="xs" wrap="nowrap" mb={5}>
        <CountField
          id={id}
          flex={1}
          error={Boolean(error)}
          value={amount}
          onChange={(event) => onChange({ amount: event.target.value, unitSeconds })}
        />
        <NativeSelect
          aria-label={t('Unit of time')}
          value={unitSeconds}
          onChange={(event) => onChange({ amount, unitSeconds: Number(event.target.value) })}
          data={[
            { value: '1', label: t('seconds') },
            { value: '60', label: t('minutes') },
            { value: '3600', label: t('hours') },
          ]}
        />
      </Group>
    </Input.Wrapper>
  );
}
