import { Alert, List, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { IconEraser } from '@tabler/icons-react';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Buyer } from '../api/types.js';
import { ActionForm, RoleButton } from '../parts/actions.js';
import { buyerIdError, BuyerIdField, buyerIdOf, typedId, visibleId } from '../parts/buyer-id.js';
import { openDialog } from '../parts/dialog.js';

function ErasureForm({ buyer }: { buyer: Buyer }) {
  const { buyerId, orders, entries, messages, follows, banned, openSaleIds } = buyer;
  const isInUse = openSaleIds.length > 0;
  // It can still be sent, to finish an erasure that was cut short.
  const isUnknown = !isInUse && orders + entries + messages + follows === 0;
  return (
    <ActionForm
      isDangerous
      isDisabled={isInUse}
      submit={t('Erase for good')}
      run={() => request('DELETE', path`/buyers/${buyerId}`)}
      done={isUnknown ? t('No order or message has this ID.') : t('The buyer is erased.')}
    >
      {isInUse && (
        <Alert color="yellow" title={t('Not until these sales have closed')}>
          {openSaleIds.join(', ')}
        </Alert>
      )}
      {isUnknown && (
        <Alert color="yellow" title={t('No order or message has this ID.')}>
          {t('It must match exactly, in capitals and spaces too.')}
        </Alert>
      )}
      <List size="sm" spacing={4}>
        <List.Item>
          {t('Orders that get a random name and lose their further data: {count}', { count: orders })}
        </List.Item>
        <List.Item>{t('Entries in lines that get that name: {count}', { count: entries })}</List.Item>
        <List.Item>{t('Messages deleted: {count}', { count: messages })}</List.Item>
        <List.Item>{t('Sales no longer followed: {count}', { count: follows })}</List.Item>
      </List>
      <Text size="sm">
        {t('The ID also leaves the events and the activity log. Money and stock still add up. This cannot be undone.')}
      </Text>
      {banned && (
        <Text size="sm" fw={600}>
          {t('Their ban stays, with their ID, until you lift it.')}
        </Text>
      )}
    </ActionForm>
  );
}

function LookUpForm({ buyerId }: { buyerId?: string }) {
  const form = useForm({ initialValues: typedId(buyerId), validate: { typed: buyerIdError } });
  return (
    <ActionForm
      form={form}
      submit={t('Look up')}
      run={() => request<Buyer>('GET', path`/buyers/${buyerIdOf(form.values)}`)}
      onDone={(buyer) =>
        openDialog(t('Erase {buyer}?', { buyer: visibleId(buyer.buyerId) }), <ErasureForm buyer={buyer} />)
      }
    >
      <Text size="sm">{t('For a buyer who asks to be forgotten. You first see what would be removed.')}</Text>
      <BuyerIdField form={form} />
    </ActionForm>
  );
}

export function EraseButton({ buyerId }: { buyerId?: string }) {
  return (
    <RoleButton
      needs="owner"
      icon={IconEraser}
      onClick={() => openDialog(t('Erase buyer'), <LookUpForm buyerId={buyerId} />)}
    >
      {t('Erase buyer')}
    </RoleButton>
  );
}
