import {
  Group,
  Input,
  NativeSelect,
  NumberInput,
  type NumberInputProps,
  Select,
  type SelectProps,
  TextInput,
  type TextInputProps,
} from '@mantine/core';
import { DateTime } from 'luxon';
import { useId, useState } from 'react';
import { formatTime } from '../../shared/format.js';
import { decimalsOf, toMajor, toMinor } from '../../shared/money.js';
import { prefer, preferences, TIME_ZONES } from '../../shared/preferences.js';
import { t } from '../../shared/text.js';

const MAX_COUNT = 1e9;

/** What a number field holds: text while it is empty. */
export type Count = number | string;

export function countOrNull(count: Count): number | null {
  return count === '' ? null : Number(count);
}

export function required(value: string): string | null {
  return value.trim() === '' ? t('Fill this in') : null;
}

export function countFrom(min: number, { isOptional = false } = {}) {
  return (count: Count): string | null => {
    const isGood =
      count === '' ? isOptional : Number.isInteger(Number(count)) && Number(count) >= min && Number(count) <= MAX_COUNT;
    return isGood ? null : t('Enter a whole number from {min} to {max}', { min, max: MAX_COUNT });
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

/** A point or a minus is let in and then refused: dropping it silently would turn 1.5 into 15. */
export function CountField(props: NumberInputProps) {
  return <NumberInput hideControls allowedDecimalSeparators={['.']} inputMode="numeric" {...props} />;
}

/** Holds the amount as it was typed, in major units. */
export function MoneyField({ currency, ...input }: TextInputProps & { currency: string }) {
  const unit = <span style={{ fontSize: 12 }}>{currency}</span>;
  return <TextInput inputMode="decimal" autoComplete="off" rightSection={unit} rightSectionWidth={44} {...input} />;
}

type Controlled<Value> = Omit<TextInputProps, 'value' | 'onChange'> & {
  value?: Value;
  onChange: (value: Value) => void;
};

/** Holds an instant, and shows it in the chosen zone. */
export function TimeField({ value, onChange, ...input }: Controlled<string>) {
  const zone = preferences.timeZone;
  return (
    <TextInput
      type="datetime-local"
      step={1}
      max="9999-12-31T00:00"
      description={value ? `${zone} (UTC${formatTime(value, 'ZZ')})` : zone}
      value={value ? formatTime(value, "yyyy-MM-dd'T'HH:mm:ss").replace(/:00$/, '') : ''}
      onChange={(event) => onChange(DateTime.fromISO(event.target.value, { zone }).toUTC().toISO() ?? '')}
      {...input}
    />
  );
}

export function TimeZoneSelect(props: SelectProps) {
  return (
    <Select
      searchable
      limit={50}
      data={TIME_ZONES}
      value={preferences.timeZone}
      onChange={(zone) => zone && prefer('timeZone', zone)}
      onFocus={(event) => event.target.select()}
      nothingFoundMessage={t('Try a large city, such as Shanghai')}
      {...props}
    />
  );
}

/** Holds seconds, and shows them in the largest unit that fits. */
export function DurationField({ value = '', onChange, label, description, error }: Controlled<Count>) {
  const id = useId();
  const [unit, setUnit] = useState(() => [3600, 60].find((seconds) => Number(value) % seconds === 0) ?? 1);
  const [amount, setAmount] = useState<Count>(Number(value) / unit);
  const change = (newAmount: Count, newUnit: number) => {
    setAmount(newAmount);
    setUnit(newUnit);
    onChange(newAmount === '' ? '' : Math.round(Number(newAmount) * newUnit));
  };
  return (
    <Input.Wrapper id={id} label={label} description={description} error={error}>
      <Group gap="xs" wrap="nowrap" mb={5}>
        <CountField id={id} flex={1} error={Boolean(error)} value={amount} onChange={(typed) => change(typed, unit)} />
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
