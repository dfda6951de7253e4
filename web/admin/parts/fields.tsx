import { Group, Input, NativeSelect, TextInput, type TextInputProps } from '@mantine/core';
import { DateTime } from 'luxon';
import { type RefObject, useEffect, useId, useRef, useState } from 'react';
import { type Count, countOrNull, numberOf } from '../../shared/count.js';
import { formatTime } from '../../shared/format.js';
import { decimalsOf, toMajor, toMinor } from '../../shared/money.js';
import { preferences } from '../../shared/preferences.js';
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

/** Stops the field's form from being sent, for a text that the field keeps but cannot pass on. */
export function useRefusal(refusal: string | undefined): RefObject<HTMLInputElement | null> {
  const ref = useRef<HTMLInputElement>(null);
  useEffect(() => ref.current?.setCustomValidity(refusal ?? ''), [refusal]);
  return ref;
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

/** Holds an instant, and shows it in the chosen zone. */
export function TimeField({ value, onChange, error, ...input }: Controlled<string>) {
  const zone = preferences.timeZone;
  const [skipped, setSkipped] = useState<{ zone: string; typed: string }>();
  const skippedTime = skipped?.zone === zone ? skipped.typed : undefined;
  const refusal = skippedTime && t('The clocks skip this time');
  const change = (typed: string) => {
    const time = DateTime.fromISO(typed, { zone });
    const isSkipped = time.isValid && !time.toISO()?.startsWith(typed);
    setSkipped(isSkipped ? { zone, typed } : undefined);
    onChange(time.toUTC().toISO() ?? '');
  };
  return (
    <TextInput
      ref={useRefusal(refusal)}
      type="datetime-local"
      step={1}
      max="9999-12-31T00:00"
      description={value ? `${zone} (UTC${formatTime(value, 'ZZ')})` : zone}
      value={skippedTime ?? (value ? formatTime(value, "yyyy-MM-dd'T'HH:mm:ss").replace(/:00$/, '') : '')}
      error={refusal ?? error}
      onChange={(event) => change(event.target.value)}
      {...input}
    />
  );
}

/** Holds seconds, or NaN for a text that is no number, and shows them in the largest unit that fits. */
export function DurationField({ value = 0, onChange, label, description, error }: Controlled<number>) {
  const id = useId();
  const [unit, setUnit] = useState(() => [3600, 60].find((seconds) => value % seconds === 0) ?? 1);
  const [amount, setAmount] = useState<Count>(value / unit);
  const change = (newAmount: Count, newUnit: number) => {
    setAmount(newAmount);
    setUnit(newUnit);
    // By way of hundredths, so that 1.1 hours are a whole number of seconds.
    onChange((Math.round(numberOf(newAmount) * 100) * newUnit) / 100);
  };
  return (
    <Input.Wrapper id={id} label={label} description={description} error={error}>
      <Group gap="xs" wrap="nowrap" mb={5}>
        <CountField
          id={id}
          flex={1}
          error={Boolean(error)}
          value={amount}
          onChange={(event) => change(event.target.value, unit)}
        />
        <NativeSelect
          aria-label={t('Unit of time')}
          value={unit}
          onChange={(event) => change(amount, Number(event.target.value))}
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

/** Only what the operator changed, so that saving does not undo what someone else has changed meanwhile. */
export function changedFields<Fields extends object>(before: Fields, after: Fields): Partial<Fields> {
  const isChanged = ([name, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(before[name as keyof Fields]);
  return Object.fromEntries(Object.entries(after).filter(isChanged)) as Partial<Fields>;
}
