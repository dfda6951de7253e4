import { Checkbox, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { IconBan } from '@tabler/icons-react';
import { t } from '../../shared/text.js';
import { path, request, withQuery } from '../api/requests.js';
import { ActionButton, ActionForm, IN_ROW, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { Page, Panel, TextLink } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { PagedTable, timeColumn } from '../parts/tables.js';

interface Ban {
  buyerId: string;
  reason: string | null;
  createdAt: string;
}

// What a paste brings along unseen. The service compares IDs byte for byte.
const OUTER_SPACES = /^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu;

/** In quotes, if its spaces would not show. */
export function visibleId(id: string): string {
  return id.match(OUTER_SPACES) ? `“${id}”` : id;
}

/** An ID that comes from an order is exact. */
function BanForm({ buyerId: given }: { buyerId?: string }) {
  const idOf = ({ typed, keepsSpaces }: { typed: string; keepsSpaces: boolean }) =>
    keepsSpaces ? typed : typed.replace(OUTER_SPACES, '');
  const form = useForm({
    initialValues: { typed: given ?? '', keepsSpaces: Boolean(given?.match(OUTER_SPACES)), reason: '' },
    validate: {
      typed(_typed, values) {
        if (idOf(values) === '') return t('Fill this in');
        // A browser reads these as steps in the path.
        return /^\.\.?$/.test(idOf(values)) ? t('This ID can be banned only through the API') : null;
      },
    },
  });
  const body = { reason: form.values.reason || undefined };
  return (
    <ActionForm
      form={form}
      isDangerous
      submit={t('Ban buyer')}
      run={() => request<Ban>('PUT', path`/bans/${idOf(form.values)}`, { body })}
      done={({ buyerId }) => t('{buyer} is banned.', { buyer: visibleId(buyerId) })}
    >
      <Text size="sm">{t('A banned buyer cannot order or join a line in any sale. Their existing orders go on.')}</Text>
      <TextInput data-autofocus label={t('Buyer ID')} {...form.getInputProps('typed')} />
      {form.values.typed.match(OUTER_SPACES) && (
        <Checkbox
          label={t('The spaces around it are part of the ID')}
          description={t('Unless you tick this, they are dropped.')}
          {...form.getInputProps('keepsSpaces', { type: 'checkbox' })}
        />
      )}
      <TextInput label={t('Reason')} description={t('The buyer never sees it.')} {...form.getInputProps('reason')} />
    </ActionForm>
  );
}

export function BanButton({ buyerId }: { buyerId?: string }) {
  return (
    <RoleButton
      needs="operator"
      icon={IconBan}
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
            {
              cell: ({ buyerId }) => (
                <ActionButton
                  needs="operator"
                  {...IN_ROW}
                  run={() => request('DELETE', path`/bans/${buyerId}`)}
                  done={t('The ban is lifted.')}
                >
                  {t('Lift ban')}
                </ActionButton>
              ),
            },
          ]}
          empty={<Empty icon={IconBan} title={t('Nobody is banned')} />}
        />
      </Panel>
    </Page>
  );
}
