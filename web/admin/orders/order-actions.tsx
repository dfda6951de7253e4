import { Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { t } from '../../shared/text.js';
import { path, request, useRead } from '../api/requests.js';
import type { Order, Sale } from '../api/types.js';
import { ActionForm, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { required } from '../parts/fields.js';
import { instantOf, timeError, TimeField } from '../parts/time-field.js';
import { BuyerBan } from '../settings/bans-page.js';
import { PaymentForm } from './payment-form.js';

const SALE_EVERY_MS = 15_000;

function DeadlineForm({ order }: { order: Order }) {
  const form = useForm({
    initialValues: { expiresAt: order.expiresAt },
    validate: { expiresAt: (time) => required(time) ?? timeError(time) },
  });
  return (
    <ActionForm
      form={form}
      submit={t('Save')}
      run={() => request('PATCH', path`/orders/${order.id}`, { body: { expiresAt: instantOf(form.values.expiresAt) } })}
      done={t('Saved.')}
    >
      <TimeField data-autofocus label={t('Pay by')} {...form.getInputProps('expiresAt')} />
      {order.cartId && <Text size="sm">{t('The deadline moves for the whole cart.')}</Text>}
    </ActionForm>
  );
}

function CancelForm({ order }: { order: Order }) {
  const form = useForm({ initialValues: { reason: '' } });
  const body = { reason: form.values.reason.trim() || undefined };
  // A free order of a paid cart goes alone.
  const takesCart = order.cartId !== null && order.status !== 'paid';
  return (
    <ActionForm
      isDangerous
      form={form}
      submit={takesCart ? t('Cancel the whole cart') : t('Cancel order')}
      run={() => request('POST', path`/orders/${order.id}/cancel`, { body })}
      done={takesCart ? t('The cart is cancelled.') : t('The order is cancelled.')}
    >
      {takesCart && (
        <Text size="sm" fw={600}>
          {t('A cart goes whole: its other orders are cancelled too.')}
        </Text>
      )}
      <Text size="sm">
        {order.status === 'expired'
          ? t(
              'It has expired, and holds no units. Cancelling makes a late payment a refund due. This cannot be undone.',
            )
          : t('Its units go back into stock, and a later payment becomes a refund due. This cannot be undone.')}
      </Text>
      <TextInput
        data-autofocus
        label={t('Reason')}
        description={t('Optional. The buyer sees it.')}
        {...form.getInputProps('reason')}
      />
    </ActionForm>
  );
}

export function OrderActions({ order }: { order: Order }) {
  const isClosed = useRead<Sale>(path`/sales/${order.saleId}`, SALE_EVERY_MS).data?.status === 'closed';
  const isUnpaid = order.status === 'pending_payment';
  const isPayable = isUnpaid || order.status === 'expired';
  const isFree = order.status === 'paid' && order.amount === 0;
  return (
    <>
      {isPayable && (
        <RoleButton
          needs="shop"
          onClick={() => openDialog(t('Record payment'), <PaymentForm order={order} isClosed={isClosed} />)}
        >
          {t('Record payment')}
        </RoleButton>
      )}
      {isUnpaid && (
        <RoleButton needs="shop" onClick={() => openDialog(t('Change deadline'), <DeadlineForm order={order} />)}>
          {t('Change deadline')}
        </RoleButton>
      )}
      {(isPayable || isFree) && !isClosed && (
        <RoleButton needs="shop" onClick={() => openDialog(t('Cancel this order?'), <CancelForm order={order} />)}>
          {t('Cancel order')}
        </RoleButton>
      )}
      <BuyerBan buyerId={order.buyerId} />
    </>
  );
}
