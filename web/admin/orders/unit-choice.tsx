import { Checkbox, Group, Input, NumberInput, Stack } from '@mantine/core';
import { formatCount, formatMoney } from '../../shared/format.js';
import { t } from '../../shared/text.js';
import type { Order } from '../api/types.js';

/** An order, and how many of its units can be chosen. */
export interface Offer {
  order: Order;
  units: number;
}

/** By order id. An order that is left out is not ticked. */
export type Chosen = Record<string, number | undefined>;

export function allOf(offers: Offer[]): Chosen {
  return Object.fromEntries(offers.map(({ order, units }) => [order.id, units]));
}

export function chosenOf(offers: Offer[], chosen: Chosen): Offer[] {
  return offers.map(({ order }) => ({ order, units: chosen[order.id] ?? 0 })).filter(({ units }) => units > 0);
}

export function priceOf(offers: Offer[]): number {
  return offers.reduce((sum, { order, units }) => sum + order.unitPrice * units, 0);
}

interface UnitChoiceProps {
  offers: Offer[];
  description: string;
  value: Chosen;
  onChange: (chosen: Chosen) => void;
}

export function UnitChoice({ offers, description, value, onChange }: UnitChoiceProps) {
  return (
    <Stack gap="xs" role="group" aria-label={t('Orders returned')}>
      <div>
        <Input.Label labelElement="div">{t('Orders returned')}</Input.Label>
        <Input.Description>{description}</Input.Description>
      </div>
      {offers.map(({ order: { id, sku, unitPrice, currency }, units }) => (
        <Group key={id} justify="space-between" wrap="nowrap">
          <Checkbox
            label={`${sku} × ${formatCount(units)} · ${formatMoney(unitPrice * units, currency)}`}
            checked={value[id] !== undefined}
            onChange={({ currentTarget }) => onChange({ ...value, [id]: currentTarget.checked ? units : undefined })}
          />
          {units > 1 && value[id] !== undefined && (
            <NumberInput
              aria-label={t('Units of {sku}', { sku })}
              size="xs"
              w={80}
              max={units}
              clampBehavior="strict"
              allowDecimal={false}
              allowNegative={false}
              hideControls
              value={value[id] || ''}
              onChange={(count) => onChange({ ...value, [id]: Number(count) })}
            />
          )}
        </Group>
      ))}
    </Stack>
  );
}
