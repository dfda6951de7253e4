import { Code, NativeSelect, Radio, Stack, Text, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { IconDownload, IconPlus, IconTicket, IconUpload } from '@tabler/icons-react';
import { useState } from 'react';
import { type Count, numberOf } from '../../shared/count.js';
import { preferences } from '../../shared/preferences.js';
import { randomId } from '../../shared/random-id.js';
import { t } from '../../shared/text.js';
import { download, path, request, withQuery } from '../api/requests.js';
import type { Invitation, Sale } from '../api/types.js';
import { ActionButton, ActionForm, confirm, IN_ROW, RoleButton } from '../parts/actions.js';
import { visibleId } from '../parts/buyer-id.js';
import { CHARSETS, LIKELY_CHARSETS, needsCharset } from '../parts/charsets.js';
import { openDialog } from '../parts/dialog.js';
import { CountField, countFrom, required } from '../parts/fields.js';
import { FilePicker } from '../parts/file-picker.js';
import { Panel } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { PagedTable } from '../parts/tables.js';

const MAX_INVITATIONS = 200_000;

type Added = { added: number };

const addedText = ({ added }: Added) => t('Invitations added: {count}', { count: added });

function InviteForm({ url }: { url: string }) {
  const [retryKey] = useState(randomId);
  const form = useForm({
    initialValues: { source: 'generate', count: '' as Count, lines: '' },
    validate: {
      count: (count, { source }) => (source === 'generate' ? countFrom(1, { max: MAX_INVITATIONS })(count) : null),
      lines: (lines, { source }) => (source === 'generate' ? null : required(lines)),
    },
  });
  const { source, count, lines } = form.values;
  const listed = lines.split('\n').flatMap((line) => line.trim() || []);
  const sent =
    source === 'generate' ? { body: { generate: numberOf(count) }, retryKey } : { body: { [source]: listed } };
  return (
    <ActionForm
      form={form}
      submit={t('Add invitations')}
      run={() => request<Added>('POST', url, sent)}
      done={addedText}
    >
      <Radio.Group aria-label={t('Add invitations')} {...form.getInputProps('source')}>
        <Stack gap="xs">
          <Radio value="generate" label={t('Make new codes')} />
          <Radio value="codes" label={t('Use my own codes')} />
          <Radio value="buyerIds" label={t('Invite buyers by their IDs')} />
        </Stack>
      </Radio.Group>
      {source === 'generate' ? (
        <CountField label={t('Number of codes')} {...form.getInputProps('count')} />
      ) : (
        <Textarea
          label={t('One on each line')}
          description={source === 'codes' && t('A code has at least eight characters.')}
          rows={8}
          {...form.getInputProps('lines')}
        />
      )}
    </ActionForm>
  );
}

function ImportForm({ url }: { url: string }) {
  const [file, setFile] = useState<File>();
  const [charset, setCharset] = useState<string>();
  const send = () =>
    request<Added>('POST', withQuery(`${url}/import`, { charset }), { body: file }).catch((error: Error) => {
      if (!charset && needsCharset(error)) setCharset(LIKELY_CHARSETS[preferences.language]);
      throw error;
    });
  const pick = (picked: File) => {
    setFile(picked);
    setCharset(undefined);
  };
  return (
    <ActionForm submit={t('Import')} isDisabled={!file} run={send} done={addedText}>
      <Text size="sm">{t('An Excel or CSV file with the column “code” or “buyer id”.')}</Text>
      <FilePicker accept=".xlsx,.csv,.tsv,.txt" file={file} onPick={pick} />
      {charset && (
        <NativeSelect
          label={t('Text encoding')}
          data={Object.entries(CHARSETS).map(([value, name]) => ({ value, label: t(name) }))}
          value={charset}
          onChange={(event) => setCharset(event.target.value)}
        />
      )}
    </ActionForm>
  );
}

export function Invitations({ sale }: { sale: Sale }) {
  const url = path`/sales/${sale.id}/invitations`;
  const isOpen = sale.status !== 'closed';
  const remove = ({ id, code, buyerId }: Invitation) =>
    confirm(t('Delete {name}?', { name: code ?? buyerId ?? '' }), t('An order that was made with it stays.'), {
      submit: t('Delete'),
      run: () => request('DELETE', url + path`/${id}`),
      done: t('Deleted.'),
    });
  const actions = (
    <>
      {isOpen && (
        <>
          <RoleButton icon={IconPlus} onClick={() => openDialog(t('Add invitations'), <InviteForm url={url} />)}>
            {t('Add invitations')}
          </RoleButton>
          <RoleButton icon={IconUpload} onClick={() => openDialog(t('Import invitations'), <ImportForm url={url} />)}>
            {t('Import invitations')}
          </RoleButton>
        </>
      )}
      <ActionButton icon={IconDownload} run={() => download(`${url}.csv`, `${sale.id}-invitations.csv`)}>
        {t('Export')}
      </ActionButton>
    </>
  );
  return (
    <Panel
      title={t('Invitations')}
      about={t('A personal code belongs to the first buyer who gets an order or an entry with it.')}
      actions={actions}
      flush
    >
      <PagedTable<Invitation>
        url={url}
        keyOf={({ id }) => id}
        columns={[
          { title: t('Personal code'), cell: ({ code }) => (code ? <Code>{code}</Code> : '–') },
          { title: t('Buyer'), wraps: true, cell: ({ buyerId }) => visibleId(buyerId ?? '–') },
          { title: t('Used by'), wraps: true, cell: ({ usedBy }) => visibleId(usedBy ?? '–') },
          {
            cell: (invitation) =>
              isOpen && (
                <RoleButton {...IN_ROW} color="red" onClick={() => remove(invitation)}>
                  {t('Delete')}
                </RoleButton>
              ),
          },
        ]}
        empty={<Empty icon={IconTicket} title={t('Nobody is invited yet')} />}
      />
    </Panel>
  );
}
