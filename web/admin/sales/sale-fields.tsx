import { NativeSelect, Radio, SimpleGrid, Stack, Switch, TextInput } from '@mantine/core';
import { useState } from 'react';
import { defaultPaymentGraceSeconds } from '../../../src/client/payment-grace.js';
import { countOrNull } from '../../shared/count.js';
import { CURRENCIES } from '../../shared/money.js';
import { preferences } from '../../shared/preferences.js';
import { useServerNow } from '../../shared/server-clock.js';
import { t } from '../../shared/text.js';
import type { TypedTime } from '../../shared/typed-time.js';
import { VISIBILITIES } from '../api/names.js';
import { useRead } from '../api/requests.js';
import type { Page } from '../api/types.js';
import { CountField, DurationField, secondsOf } from '../parts/fields.js';
import { Panel } from '../parts/layout.js';
import { MultiPicker, Picker } from '../parts/picker.js';
import { msOf, TimeField } from '../parts/time-field.js';
import { TimeZonePicker } from '../parts/time-zone-picker.js';
import { FormNote } from './form-rows.js';
import { type MoreRules, type Rule, RuleMenu } from './more-rules.js';
import { ChallengeField } from './room-fields.js';
import { OnePerField } from './rule-rows.js';
import { mapTimes, timesOf, withStart } from './sale-times.js';
import type { SaleFormProps, SaleValues } from './sale-values.js';

const THREE_COLUMNS = { base: 1, sm: 3 };
const TWO_COLUMNS = { base: 1, sm: 2 };

/** The other times follow the start. That can be undone for as long as none of them is changed by hand. */
function useStart({ form, sale }: SaleFormProps, nowMs: () => number) {
  const [move, setMove] = useState<Record<'before' | 'after', TypedTime[]>>();
  const times = timesOf(form.values);
  const before = move && String(move.after) === String(times) ? move.before : times;
  const onChange = (startsAt: TypedTime) => {
    const moved = withStart(form.values, startsAt, preferences.timeZone);
    // Buyers may be waiting in it.
    if (sale?.room && Date.parse(sale.room.opensAt) <= nowMs()) moved.room = form.values.room;
    form.setValues(moved);
    setMove({ before, after: timesOf(moved) });
  };
  const undo = () => {
    const left = [...before];
    form.setValues(mapTimes(form.values, () => left.shift()!));
    setMove(undefined);
  };
  const wereChosen = sale || form.isTouched('endsAt') || before.filter(Boolean).length > 1;
  return { onChange, undo: wereChosen && String(before) !== String(times) ? undo : undefined };
}

export function BasicFields({ form, sale }: SaleFormProps) {
  const nowMs = useServerNow();
  const start = useStart({ form, sale }, nowMs);
  const hasEnded = sale?.status === 'ended';
  return (
    <Panel title={t('Name and time')}>
      <SimpleGrid cols={THREE_COLUMNS}>
        <TextInput label={t('Title')} withAsterisk {...form.getInputProps('title')} />
        <TextInput
          label={t('Sale ID')}
          placeholder="double-11"
          description={!sale && t('Your storefront uses it. Made for you if left empty.')}
          disabled={Boolean(sale)}
          {...form.getInputProps('id')}
        />
        <Picker
          label={t('Currency')}
          options={CURRENCIES}
          disabled={Boolean(sale)}
          {...form.getInputProps('currency')}
        />
        <TimeZonePicker label={t('Time zone')} description={t('Choose it before you enter the times.')} />
        <TimeField
          label={t('Starts')}
          withAsterisk
          disabled={sale && (hasEnded || Date.parse(sale.startsAt) <= nowMs())}
          {...form.getInputProps('startsAt')}
          onChange={start.onChange}
        />
        <TimeField
          label={t('Ends')}
          withAsterisk
          disabled={hasEnded}
          {...form.getInputProps('endsAt')}
          value={sale?.endedAt ?? form.values.endsAt}
        />
      </SimpleGrid>
      {start.undo && (
        <FormNote action={{ label: t('Move only the start'), run: start.undo }}>
          {t('The end and the sale’s other times have moved with the start.')}
        </FormNote>
      )}
      {!sale && form.getInitialValues().test && (
        <Switch
          label={t('Test sale')}
          description={t('Turn this off to make the copy a real sale. It cannot change later.')}
          {...form.getInputProps('test', { type: 'checkbox' })}
        />
      )}
    </Panel>
  );
}

function defaultGraceOf({ paymentWindowSeconds }: SaleValues): number {
  return defaultPaymentGraceSeconds(secondsOf(paymentWindowSeconds) || 0);
}

function endsBeforeWinnersPay(sale: SaleValues): boolean {
  const seconds =
    secondsOf(sale.paymentWindowSeconds) + (countOrNull(sale.paymentGraceSeconds) ?? defaultGraceOf(sale));
  return sale.line === 'draw' && msOf(sale.endsAt) <= msOf(sale.startsAt) + seconds * 1000;
}

export function FairnessFields({ form, sale, rules }: SaleFormProps & { rules: MoreRules }) {
  const regions = useRead<Page<{ id: string }>>('/regions?limit=1000');
  const regionIds = [...new Set([...form.values.regionIds, ...(regions.data?.data.map(({ id }) => id) ?? [])])];
  const offered: Rule[] = ['access', 'person', 'carts', 'grace'];
  // A new sale's form offers groups beside its items.
  if (sale) offered.push('groups');
  if (form.values.line !== 'off') offered.push('pace');
  if (form.values.line !== 'draw') offered.push('room');
  if (form.values.line !== 'off' || form.values.room) offered.push('challenge');
  return (
    <Panel title={t('Who gets a unit')} actions={<RuleMenu label={t('More rules')} offered={offered} rules={rules} />}>
      <Radio.Group aria-label={t('Who gets a unit')} {...form.getInputProps('line')}>
        <Stack gap="sm">
          <Radio
            value="off"
            label={t('First come, first served')}
            description={t('A unit that comes back goes to whoever asks next.')}
          />
          <Radio
            value="waitlist"
            label={t('Waiting list')}
            description={t(
              'Once an item sells out, buyers join a line. Units that come back go to the line, in order.',
            )}
          />
          <Radio
            value="draw"
            label={t('Draw')}
            description={t(
              'Buyers enter before the start, and a draw that they can verify sets their order. Speed does not help.',
            )}
          />
        </Stack>
      </Radio.Group>
      {endsBeforeWinnersPay(form.values) && (
        <FormNote>
          {t(
            'The sale ends before its winners’ time to pay does, so the units that they leave unpaid go to nobody. End it later to pass those on to the next in line.',
          )}
        </FormNote>
      )}
      <SimpleGrid cols={THREE_COLUMNS}>
        <CountField
          label={t('Limit per buyer')}
          placeholder={t('No limit')}
          description={t('Units of all items together.')}
          {...form.getInputProps('limitPerBuyer')}
        />
        <CountField
          label={t('Abandoned orders allowed')}
          placeholder={t('No limit')}
          description={t('After this many expired or cancelled orders, a buyer can order no more.')}
          {...form.getInputProps('maxLapsedOrders')}
        />
        <MultiPicker
          label={t('Regions')}
          options={regionIds}
          placeholder={form.values.regionIds.length === 0 ? t('Everywhere') : undefined}
          nothingFound={t('Add regions on the Regions page')}
          description={t('Only buyers in these regions can buy.')}
          {...form.getInputProps('regionIds')}
        />
        {rules.isOpen('pace') && (
          <CountField
            data-rule="pace"
            label={t('Orders from the line per second')}
            placeholder={t('No limit')}
            description={t('Spares your checkout when many win at once')}
            {...form.getInputProps('linePerSecond')}
          />
        )}
        {rules.isOpen('grace') && (
          <CountField
            data-rule="grace"
            label={t('Seconds of grace for payments')}
            placeholder={String(defaultGraceOf(form.values))}
            description={t('An unpaid order keeps its units this long after the time that the buyer is shown.')}
            {...form.getInputProps('paymentGraceSeconds')}
          />
        )}
        {rules.isOpen('challenge') && <ChallengeField form={form} />}
      </SimpleGrid>
      {rules.isOpen('person') && <OnePerField form={form} />}
      {rules.isOpen('carts') && (
        <Switch
          data-rule="carts"
          label={t('Allow carts')}
          description={t('Several items in one payment, all or nothing. The limit per buyer must leave room for them.')}
          {...form.getInputProps('carts', { type: 'checkbox' })}
        />
      )}
    </Panel>
  );
}

export function PaymentFields({ form }: SaleFormProps) {
  return (
    <Panel title={t('Payment and display')}>
      <SimpleGrid cols={TWO_COLUMNS}>
        <DurationField
          label={t('Time to pay')}
          description={t('An unpaid order holds its units this long.')}
          {...form.getInputProps('paymentWindowSeconds')}
        />
        <DurationField
          label={t('Late payments')}
          description={t('For this long after the sale, late money can still buy a free unit.')}
          {...form.getInputProps('latePaymentSeconds')}
        />
        <NativeSelect
          label={t('Visibility')}
          data={Object.entries(VISIBILITIES).map(([value, name]) => ({ value, label: t(name) }))}
          {...form.getInputProps('visibility')}
        />
        <Switch
          mt={{ sm: 32 }}
          label={t('Show buyers how many units are left')}
          {...form.getInputProps('showStock', { type: 'checkbox' })}
        />
      </SimpleGrid>
    </Panel>
  );
}
