import { Alert, Button, Group } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { IconLock } from '@tabler/icons-react';
import { useState } from 'react';
import { useLocation } from 'wouter';
import { queries } from '../../shared/mount.js';
import { useServerNow } from '../../shared/server-clock.js';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { Page } from '../parts/layout.js';
import type { Question } from '../parts/question.js';
import { Empty } from '../parts/states.js';
import { TestMark } from '../parts/test-mark.js';
import { type Created, useCreateSale } from './create-sale.js';
import { ItemRows } from './item-rows.js';
import { useMoreRules } from './more-rules.js';
import { RoomFields } from './room-fields.js';
import { AccessRows, GroupRows } from './rule-rows.js';
import { BasicFields, FairnessFields, PaymentFields } from './sale-fields.js';
import {
  blankSale,
  copiedSale,
  editBody,
  movedTimes,
  newSaleErrors,
  type SaleFormProps,
  type SaleValues,
  saleValues,
  settingsErrors,
} from './sale-values.js';
import { WithSale } from './with-sale.js';

/** A start or an end cannot move once it has come. */
function pastTimeQuestion({ startsAt = '', endsAt = '' }: Partial<SaleValues>, nowMs: number): Question | undefined {
  if (Date.parse(endsAt) <= nowMs) {
    const consequence = t(
      'The end that you entered is past. Nobody can buy afterwards, and the sale cannot be reopened.',
    );
    return { title: t('End this sale now?'), consequence, yes: t('End sale') };
  }
  if (Date.parse(startsAt) <= nowMs) {
    const consequence = t(
      'The start that you entered is past. The sale starts at once, and its start cannot move again.',
    );
    return { title: t('Start this sale now?'), consequence, yes: t('Start sale') };
  }
  return undefined;
}

function roomRemovalQuestion(): Question {
  const consequence = t('Everyone who waits can then buy at the same moment, in no order.');
  return { title: t('Remove the room of a running sale?'), consequence, yes: t('Remove the room') };
}

/** A copy's slots were placed for the start that the form began with. */
function MoveTimesOffer({ form }: SaleFormProps) {
  const { startsAt, items, access, room } = form.values;
  const [placedFor, setPlacedFor] = useState(startsAt);
  const hasTimes =
    items.some((item) => item.startsAt || item.endsAt) || access.some((rule) => rule.startsAt) || room?.opensAt;
  if (!hasTimes || !startsAt || startsAt === placedFor) return null;
  const move = () => {
    form.setValues(movedTimes(form.values, placedFor));
    setPlacedFor(startsAt);
  };
  return (
    <Alert role="status">
      <Group justify="space-between">
        {t('The start has moved, but the times of the slots, rules or room have not.')}
        <Button size="xs" onClick={move}>
          {t('Move them too')}
        </Button>
      </Group>
    </Alert>
  );
}

export function NewSalePage({ from }: { from?: SaleValues }) {
  const [, navigate] = useLocation();
  const [initialValues] = useState(() => from ?? blankSale());
  const form = useForm({ initialValues, validate: newSaleErrors });
  const rules = useMoreRules(form);
  const create = useCreateSale();
  const nowMs = useServerNow();
  const open = ({ sale, isAsEntered }: Created) => {
    notifications.show(
      isAsEntered
        ? { color: 'green', withCloseButton: false, message: t('The sale is created.') }
        : {
            color: 'orange',
            autoClose: false,
            closeButtonProps: { 'aria-label': t('Close') },
            message: t('An earlier try made this sale. What you changed after it is not saved.'),
          },
    );
    // A deleted sale may have had this id.
    queries.setQueryData([path`/sales/${sale.id}`], sale);
    navigate(path`/sales/${sale.id}/items`);
  };
  return (
    <Page title={t('New sale')} badge={<TestMark of={form.values} />} back={{ href: '/sales', label: t('Sales') }}>
      <ActionForm
        form={form}
        submit={t('Create sale')}
        question={() => pastTimeQuestion({ endsAt: form.values.endsAt }, nowMs())}
        run={() => create(form.values)}
        onDone={open}
        onCancel={() => navigate('/sales')}
      >
        <BasicFields form={form} />
        {from && <MoveTimesOffer form={form} />}
        <GroupRows form={form} />
        <ItemRows form={form} rules={rules} />
        <FairnessFields form={form} rules={rules} />
        <RoomFields form={form} />
        <AccessRows form={form} />
        <PaymentFields form={form} />
      </ActionForm>
    </Page>
  );
}

export function CopySalePage({ saleId }: { saleId: string }) {
  return <WithSale saleId={saleId}>{(sale) => <NewSalePage key={saleId} from={copiedSale(sale)} />}</WithSale>;
}

export function EditSalePage({ saleId }: { saleId: string }) {
  const closed = <Empty icon={IconLock} title={t('A closed sale can no longer be changed')} />;
  return (
    <WithSale saleId={saleId}>
      {(sale) => (sale.status === 'closed' ? closed : <EditSale key={saleId} sale={sale} />)}
    </WithSale>
  );
}

function EditSale({ sale }: { sale: Sale }) {
  const [, navigate] = useLocation();
  const [before] = useState(() => saleValues(sale));
  const form = useForm({ initialValues: before, validate: (values) => settingsErrors(values, before) });
  const rules = useMoreRules(form);
  const nowMs = useServerNow();
  const salePath = path`/sales/${sale.id}`;
  const body = editBody(before, form.values);
  const freesCrowd = body.room === null && (sale.status === 'live' || sale.status === 'paused');
  const leave = () => navigate(salePath);
  return (
    <Page title={t('Edit sale')} badge={<TestMark of={sale} />} back={{ href: salePath, label: sale.title }}>
      <ActionForm
        form={form}
        submit={t('Save')}
        question={() =>
          pastTimeQuestion({ startsAt: body.startsAt, endsAt: body.endsAt }, nowMs()) ??
          (freesCrowd ? roomRemovalQuestion() : undefined)
        }
        run={() => request<Sale>('PATCH', salePath, { body })}
        done={t('Saved.')}
        onDone={leave}
        onCancel={leave}
      >
        <BasicFields form={form} sale={sale} />
        <FairnessFields form={form} sale={sale} rules={rules} />
        <RoomFields form={form} sale={sale} />
        <AccessRows form={form} />
        <GroupRows form={form} />
        <PaymentFields form={form} />
      </ActionForm>
    </Page>
  );
}
