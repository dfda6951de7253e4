import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { IconLock } from '@tabler/icons-react';
import { useMemo, useState } from 'react';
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
import { msOf } from '../parts/time-field.js';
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
  mergedSale,
  newSaleErrors,
  type SaleValues,
  saleValues,
  settingsErrors,
} from './sale-values.js';
import { sendEdit } from './send-edit.js';
import { WithSale } from './with-sale.js';

/** A start or an end cannot move once it has come. */
function pastTimeQuestion(
  { startsAt = '', endsAt = '' }: Partial<Pick<SaleValues, 'startsAt' | 'endsAt'>>,
  nowMs: number,
): Question | undefined {
  if (msOf(endsAt) <= nowMs) {
    const consequence = t(
      'The end that you entered is past. Nobody can buy afterwards, and the sale cannot be reopened.',
    );
    return { title: t('End this sale now?'), consequence, yes: t('End sale') };
  }
  if (msOf(startsAt) <= nowMs) {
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
    queries.removeQueries({ queryKey: [path`/sales/${sale.id}`] });
    navigate(path`/sales/${sale.id}/items`);
  };
  return (
    <Page title={t('New sale')} badge={<TestMark of={form.values} />} back={{ href: '/sales', label: t('Sales') }}>
      <ActionForm
        form={form}
        submit={t('Create sale')}
        question={() => pastTimeQuestion(form.values, nowMs())}
        run={() => create(form.values)}
        onDone={open}
        onCancel={() => navigate('/sales')}
      >
        <BasicFields form={form} />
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
  const [basis, setBasis] = useState(sale);
  const before = useMemo(() => saleValues(basis), [basis]);
  const form = useForm({ initialValues: before, validate: (values) => settingsErrors(values, before) });
  const rules = useMoreRules(form);
  const nowMs = useServerNow();
  const salePath = path`/sales/${sale.id}`;
  const body = editBody(before, form.values);
  const freesCrowd = body.room === null && (sale.status === 'live' || sale.status === 'paused');
  const onStale = (latest: Sale) => {
    const theirs = saleValues(latest);
    const unsaved = editBody(theirs, form.values);
    if (!Object.keys(body).some((name) => name in unsaved)) return latest;
    setBasis(latest);
    form.setValues(mergedSale(before, form.getValues(), theirs));
    return undefined;
  };
  return (
    <Page title={t('Edit sale')} badge={<TestMark of={sale} />} back={{ href: salePath, label: sale.title }}>
      <ActionForm
        form={form}
        submit={t('Save')}
        question={() => pastTimeQuestion(body, nowMs()) ?? (freesCrowd ? roomRemovalQuestion() : undefined)}
        run={() => sendEdit({ basis, send: (ifMatch) => request<Sale>('PATCH', salePath, { body, ifMatch }), onStale })}
        done={t('Saved.')}
        onDone={() => navigate(`${salePath}/rules`)}
        onCancel={() => navigate(salePath)}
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
