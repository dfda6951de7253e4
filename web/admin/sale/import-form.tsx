import { Alert, Loader, NativeSelect, SimpleGrid, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { prefer, preferences } from '../../shared/preferences.js';
import { nameOf, t } from '../../shared/text.js';
import { path, request, withQuery } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { CHARSETS, LIKELY_CHARSETS, needsCharset } from '../parts/charsets.js';
import { FilePicker } from '../parts/file-picker.js';
import { Failure } from '../parts/states.js';
import { TimeZonePicker } from '../parts/time-zone-picker.js';
import { sendEdit } from '../sales/send-edit.js';
import { ImportPreview, type ImportReply, importSummary } from './import-preview.js';

/** A file and how to read it. The import sends exactly what was previewed. */
interface Upload {
  file: File;
  timeZone: string;
  charset?: string;
}

export function ImportForm({ sale }: { sale: Sale }) {
  const send = ({ file, ...reading }: Upload, { dryRun, ifMatch }: { dryRun?: 'true'; ifMatch?: string }) =>
    request<ImportReply>('POST', withQuery(path`/sales/${sale.id}/items/import`, { ...reading, dryRun }), {
      body: file,
      ifMatch,
    });
  const preview = useMutation({
    async mutationFn(upload: Upload) {
      const basis = await request<Sale>('GET', path`/sales/${sale.id}`);
      const reply = await send(upload, { dryRun: 'true' });
      return { reply, basis: { ...basis, etag: reply.etag } };
    },
  });
  const upload = preview.variables;
  const { reply, basis } = preview.data ?? {};
  const previewAgain = async () => {
    const again = await preview.mutateAsync(upload!).catch(() => undefined);
    return again?.reply.added.length === 0 && again.reply.changes.length === 0 ? reply : undefined;
  };
  const importPreviewed = () =>
    sendEdit({ basis: basis!, send: (ifMatch) => send(upload!, { ifMatch }), onStale: previewAgain });
  const pick = (file: File) => {
    const picked = { file, timeZone: preferences.timeZone };
    preview.mutate(picked, {
      onError: (error) => {
        if (needsCharset(error)) preview.mutate({ ...picked, charset: LIKELY_CHARSETS[preferences.language] });
      },
    });
  };
  const isText = reply ? reply.charset !== null : upload && !/\.xlsx?$/i.test(upload.file.name);
  // A refusal may come of the wrong zone.
  const mayHaveTimes =
    preview.isError || reply?.columns.some(({ field }) => field === 'startsAt' || field === 'endsAt');
  const charset = reply?.charset ?? upload?.charset ?? 'utf-8';
  const charsetOptions = [...new Set([...Object.keys(CHARSETS), charset])].map((value) => ({
    value,
    label: nameOf(value, CHARSETS),
  }));
  return (
    <ActionForm
      submit={reply ? t('Import ({count})', { count: reply.items.length }) : t('Import')}
      isDisabled={!reply}
      run={importPreviewed}
      done={(imported) => t('Imported: {summary}.', { summary: importSummary(imported) })}
    >
      <Text size="sm">
        {t(
          'An Excel or CSV file with the columns SKU, Title, Price, Stock and Limit. Prices are in {currency}. Nothing changes until you have seen the preview, and importing twice does not double the stock.',
          { currency: sale.currency },
        )}{' '}
        {sale.groups.length > 0 && t('It may also have the columns Group and Variant.')}
      </Text>
      <FilePicker accept=".xlsx,.csv,.tsv,.txt" file={upload?.file} onPick={pick} />
      {upload?.charset && !charset.startsWith('utf') && (
        <Alert color="yellow">
          {t('This file does not say which text encoding it has. Do the names below look right?')}
        </Alert>
      )}
      {upload && (isText || mayHaveTimes) && (
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          {isText && (
            <NativeSelect
              label={t('Text encoding')}
              description={t('If names look garbled, choose another.')}
              data={charsetOptions}
              value={charset}
              onChange={(event) => preview.mutate({ ...upload, charset: event.target.value })}
            />
          )}
          {mayHaveTimes && (
            <TimeZonePicker
              label={t('Time zone')}
              description={t('For the file’s times that name none.')}
              onChange={(timeZone) => {
                prefer('timeZone', timeZone);
                preview.mutate({ ...upload, timeZone });
              }}
            />
          )}
        </SimpleGrid>
      )}
      {preview.isPending && <Loader size="sm" role="status" aria-label={t('Loading')} />}
      {preview.error && <Failure error={preview.error} />}
      {reply && <ImportPreview reply={reply} currency={sale.currency} />}
    </ActionForm>
  );
}
