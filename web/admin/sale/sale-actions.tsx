import { ActionIcon, Menu, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import {
  IconCopy,
  IconDots,
  IconFlask,
  IconPencil,
  IconPlayerPause,
  IconPlayerPlay,
  IconPlayerStop,
  IconReceiptOff,
  IconSpeakerphone,
  IconTrash,
} from '@tabler/icons-react';
import { useState } from 'react';
import { useLocation } from 'wouter';
import { queries } from '../../shared/mount.js';
import { randomId } from '../../shared/random-id.js';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import { useMay } from '../api/session.js';
import type { Sale } from '../api/types.js';
import { ActionButton, ActionForm, confirm, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { required } from '../parts/fields.js';
import { CancelUnpaidForm } from './cancel-unpaid.js';
import { RehearsalForm, TestDeletionForm } from './rehearsal.js';

function AnnouncementForm({ salePath }: { salePath: string }) {
  const [retryKey] = useState(() => randomId());
  const form = useForm({ initialValues: { text: '' }, validate: { text: required } });
  return (
    <ActionForm
      form={form}
      submit={t('Send')}
      run={() => request('POST', `${salePath}/announcements`, { body: form.values, retryKey })}
      done={t('The announcement is sent.')}
    >
      <Textarea
        data-autofocus
        rows={4}
        label={t('Message')}
        description={t('It goes to every buyer who follows this sale, and cannot be taken back.')}
        {...form.getInputProps('text')}
      />
    </ActionForm>
  );
}

export function SaleActions({ sale }: { sale: Sale }) {
  const [, navigate] = useLocation();
  if (!useMay('operator')) return null;
  const salePath = path`/sales/${sale.id}`;
  const isClosed = sale.status === 'closed';
  const isOver = isClosed || sale.status === 'ended';
  const isPaused = sale.status === 'paused';

  const end = () =>
    confirm(
      t('End this sale now?'),
      t(
        'Nobody can buy afterwards, and the sale cannot be reopened. Unpaid orders can still be paid. To stop for a while, pause instead.',
      ),
      {
        submit: t('End sale'),
        run: () => request('POST', `${salePath}/end`),
        done: t('The sale has ended.'),
      },
    );
  const leave = () => {
    navigate(sale.test ? '/sales?test=true' : '/sales');
    // Or Back would show it until it is read again.
    queries.removeQueries({ queryKey: [salePath] });
  };
  const remove = () =>
    confirm(
      t('Delete this sale?'),
      t('The sale and its items are gone for good. A sale that has had an order cannot be deleted.'),
      {
        submit: t('Delete'),
        run: () => request('DELETE', salePath),
        done: t('Deleted.'),
        onDone: leave,
      },
    );
  const removeTest = () =>
    openDialog(t('Delete this test sale?'), <TestDeletionForm saleId={sale.id} onDone={leave} />);

  return (
    <>
      {!isOver && (
        <>
          <ActionButton
            icon={isPaused ? IconPlayerPlay : IconPlayerPause}
            variant={isPaused ? 'filled' : 'default'}
            run={() => request('POST', `${salePath}/${isPaused ? 'resume' : 'pause'}`)}
            done={isPaused ? t('The pause is over.') : t('The sale is paused.')}
          >
            {isPaused ? t('Resume') : t('Pause')}
          </ActionButton>
          <RoleButton icon={IconPlayerStop} onClick={end}>
            {t('End sale')}
          </RoleButton>
        </>
      )}
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="default" size={36} aria-label={t('More')}>
            <IconDots size={18} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item
            leftSection={<IconPencil size={16} />}
            disabled={isClosed}
            onClick={() => navigate(`${salePath}/edit`)}
          >
            {t('Edit sale')}
          </Menu.Item>
          <Menu.Item leftSection={<IconCopy size={16} />} onClick={() => navigate(`${salePath}/copy`)}>
            {t('Copy to a new sale')}
          </Menu.Item>
          <Menu.Item
            leftSection={<IconFlask size={16} />}
            onClick={() => openDialog(t('Rehearse this sale'), <RehearsalForm sale={sale} />)}
          >
            {t('Rehearse this sale')}
          </Menu.Item>
          <Menu.Item
            leftSection={<IconSpeakerphone size={16} />}
            disabled={isClosed}
            onClick={() => openDialog(t('Send an announcement'), <AnnouncementForm salePath={salePath} />)}
          >
            {t('Send an announcement')}
          </Menu.Item>
          <Menu.Divider />
          <Menu.Item
            color="red"
            leftSection={<IconReceiptOff size={16} />}
            disabled={isClosed}
            onClick={() => openDialog(t('Cancel unpaid orders'), <CancelUnpaidForm sale={sale} />)}
          >
            {t('Cancel unpaid orders')}
          </Menu.Item>
          <Menu.Item color="red" leftSection={<IconTrash size={16} />} onClick={sale.test ? removeTest : remove}>
            {t('Delete')}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </>
  );
}
