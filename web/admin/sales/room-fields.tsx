import { Button, NativeSelect, SimpleGrid, type TextInputProps } from '@mantine/core';
import { t, type Text } from '../../shared/text.js';
import { CHALLENGES } from '../api/names.js';
import type { Sale } from '../api/types.js';
import { CountField, DurationField } from '../parts/fields.js';
import { Panel } from '../parts/layout.js';
import { TimeField } from '../parts/time-field.js';
import type { SaleFormProps } from './sale-values.js';

const ABOUT_CHALLENGES: Record<Sale['challenge'], Text> = {
  off: 'Asked once, on joining the room or the line',
  work: 'The buyer’s device computes for a moment. That makes many accounts costly, but does not prove a person.',
  captcha: 'Your engineer must set up its provider first.',
};

export function ChallengeField({ form }: SaleFormProps) {
  return (
    <NativeSelect
      data-rule="challenge"
      label={t('Check for scripts')}
      description={t(ABOUT_CHALLENGES[form.values.challenge])}
      data={Object.entries(CHALLENGES).map(([value, name]) => ({ value, label: t(name) }))}
      {...form.getInputProps('challenge')}
    />
  );
}

export function RateField(props: TextInputProps) {
  return (
    <CountField
      label={t('Buyers let in per second')}
      withAsterisk
      description={t('As many as your checkout can take. 0 lets nobody in.')}
      {...props}
    />
  );
}

export function RoomFields({ form, sale }: SaleFormProps) {
  if (!form.values.room) return null;
  return (
    <Panel
      title={t('Waiting room')}
      about={t(
        'Those who join before the start are let in at random, and the rest in order of arrival. Your storefront must offer the room.',
      )}
      actions={
        <Button variant="subtle" color="red" size="compact-sm" onClick={() => form.setFieldValue('room', null)}>
          {t('Remove the room')}
        </Button>
      }
    >
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <RateField data-rule="room" {...form.getInputProps('room.admitPerSecond')} />
        <TimeField
          label={t('Room opens')}
          withAsterisk={Boolean(sale?.room)}
          {...(!sale?.room && { description: t('Empty: at once.') })}
          {...form.getInputProps('room.opensAt')}
        />
        <DurationField
          label={t('Time to buy')}
          description={t('How long a buyer can order after being let in.')}
          {...form.getInputProps('room.passSeconds')}
        />
      </SimpleGrid>
    </Panel>
  );
}
