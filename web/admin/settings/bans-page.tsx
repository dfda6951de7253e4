import { Badge, Group, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { IconBan } from '@tabler/icons-react';
import { t } from '../../shared/text.js';
import { path, request, useRead, withQuery } from '../api/requests.js';
import type { Page as List } from '../api/types.js';
import { ActionButton, ActionForm, IN_ROW, RoleButton, type RoleButtonProps } from '../parts/actions.js';
import { buyerIdError, BuyerIdField, buyerIdOf, typedId, visibleId } from '../parts/buyer-id.js';
import { openDialog } from '../parts/dialog.js';
import { Page, Panel, TextLink } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { PagedTable, timeColumn } from '../parts/tables.js';

interface Ban {
  buyerId: string;
  reason: string | null;
  createdAt: string;
}

function BanForm({ buyerId: given }: { buyerId?: string }) {
  const form = useForm({ initialValues: { ...typedId(given), reason: '' }, validate: { typed: buyerIdError } });
  const body = { reason: form.values.reason || undefined };
  return (
    <ActionForm
      form={form}
      isDangerous
      submit={t('Ban buyer')}
      run={() => request<Ban>('PUT', path`/bans/${buyerIdOf(form.values)}`, { body })}
      done={({ buyerId }) => t('{buyer} is banned.', { buyer: visibleId(buyerId) })}
    >
      <Text size="sm">{t('A banned buyer cannot order or join a line in any sale. Their existing orders go on.')}</Text>
      <BuyerIdField form={form} />
      <TextInput label={t('Reason')} description={t('The buyer never sees it.')} {...form.getInputProps('reason')} />
    </ActionForm>
  );
}

type Look = Pick<RoleButtonProps, 'variant' | 'size'>;

function LiftButton({ buyerId, ...look }: { buyerId: string } & Look) {
  return (
    <ActionButton
      needs="operator"
      {...look}
      run={() => request('DELETE', path`/bans/${buyerId}`)}
      done={t('The ban is lifted.')}
    >
      {t('Lift ban')}
    </ActionButton>
  );
}

/** Bans this buyer, or says that they are banned. */
export function BuyerBan({ buyerId, ...look }: { buyerId: string } & Look) {
  const bans = useRead<List<Ban>>(withQuery('/bans', { buyerId }));
  if (bans.isPending) return null;
  if (!bans.data?.data.length) return <BanButton buyerId={buyerId} {...look} />;
  return (
    <Group gap="xs" justify="end" wrap="nowrap">
      <Badge color="red">{t('Buyer is banned')}</Badge>
      <LiftButton buyerId={buyerId} {...look} />
    </Group>
  );
}

function BanButton({ buyerId, ...look }: { buyerId?: string } & Look) {
  return (
    <RoleButton
      needs="operator"
      icon={IconBan}
      {...look}
      onClick={() => openDialog(t('Ban buyer'), <BanForm buyerId={buyerId} />)}
    >
      {t('Ban buyer')}
    </RoleButton>
  );
}

export function BansPage() {
  return (
    <Page
      title={t('Banned buyers')}
      about={t('A banned buyer cannot order or join a line in any sale. Their existing orders go on.')}
      actions={<BanButton />}
    >
      <Panel flush>
        <PagedTable<Ban>
          url="/bans"
          keyOf={({ buyerId }) => buyerId}
          columns={[
            {
              title: t('Buyer'),
              wraps: true,
              cell: ({ buyerId }) => <TextLink href={withQuery('/orders', { buyerId })}>{visibleId(buyerId)}</TextLink>,
            },
            { title: t('Reason'), wraps: true, cell: ({ reason }) => reason ?? '–' },
            timeColumn(t('Since'), (ban) => ban.createdAt),
            { cell: ({ buyerId }) => <LiftButton buyerId={buyerId} {...IN_ROW} /> },
          ]}
          empty={<Empty icon={IconBan} title={t('Nobody is banned')} />}
        />
      </Panel>
    </Page>
  );
}
