import { Group, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type Count, numberOf } from '../../shared/count.js';
import { formatCount, formatDuration } from '../../shared/format.js';
import { Status, type Statuses } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { path, request, useRead } from '../api/requests.js';
import type { RoomFigures, Sale } from '../api/types.js';
import { ActionForm, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { Figure, Panel } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { RateField } from '../sales/room-fields.js';
import { rateError } from '../sales/room-values.js';

const ROOM_EVERY_MS = 2000;

const STATES: Statuses = {
  not_open: ['Not open yet', 'gray'],
  gathering: ['Gathering', 'blue'],
  admitting: ['Letting in', 'green'],
  held: ['Held', 'orange'],
  sold_out: ['Sold out', 'gray'],
  ended: ['Ended', 'gray'],
};

function RateForm({ saleId, rate }: { saleId: string; rate: number }) {
  const form = useForm({ initialValues: { rate: rate as Count }, validate: { rate: rateError } });
  const body = { room: { admitPerSecond: numberOf(form.values.rate) } };
  return (
    <ActionForm
      form={form}
      submit={t('Save')}
      run={() => request('PATCH', path`/sales/${saleId}`, { body })}
      done={t('Saved.')}
    >
      <RateField data-autofocus {...form.getInputProps('rate')} />
    </ActionForm>
  );
}

function whyHeld({ admitPerSecond }: RoomFigures, { status }: Sale): string {
  if (status === 'paused') return t('Nobody is let in while the sale is paused.');
  return admitPerSecond === 0
    ? t('Nobody is let in while the rate is 0.')
    : t('Nobody is let in until a unit is free.');
}

function expectedWait({ state, waitSeconds }: RoomFigures): string {
  if (waitSeconds === null || (state !== 'admitting' && state !== 'gathering')) return '–';
  // It is an estimate, so a long one drops its seconds.
  return formatDuration(waitSeconds < 600 ? waitSeconds : Math.round(waitSeconds / 60) * 60, 'short');
}

export function RoomPanel({ sale }: { sale: Sale }) {
  const query = useRead<RoomFigures>(path`/sales/${sale.id}/room`, ROOM_EVERY_MS);
  const actions = query.data && (
    <>
      <Status of={STATES} value={query.data.state} />
      {sale.status !== 'ended' && (
        <RoleButton
          needs="operator"
          size="xs"
          onClick={() =>
            openDialog(t('Change the rate'), <RateForm saleId={sale.id} rate={query.data.admitPerSecond} />)
          }
        >
          {t('Change the rate')}
        </RoleButton>
      )}
    </>
  );
  return (
    <Panel title={t('Waiting room')} actions={actions}>
      <Loaded query={query}>
        {(room) => (
          <>
            {room.state === 'held' && <Text size="sm">{whyHeld(room, sale)}</Text>}
            <Group align="stretch">
              <Figure label={t('In the room')} value={formatCount(room.waiting)} note={t('Waiting, by estimate')} />
              <Figure label={t('Let in')} value={formatCount(room.letIn)} note={t('Their turn has come')} />
              <Figure label={t('Came')} value={formatCount(room.came)} note={t('Were there for their turn')} />
              <Figure
                label={t('Expected wait')}
                value={expectedWait(room)}
                note={room.state === 'gathering' ? t('For the last, from the start') : t('For one who joins now')}
              />
              <Figure label={t('Rate')} value={formatCount(room.admitPerSecond)} note={t('Buyers let in per second')} />
            </Group>
          </>
        )}
      </Loaded>
    </Panel>
  );
}
