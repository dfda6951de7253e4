import { Group, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useInputState } from '@mantine/hooks';
import { IconMap2, IconPlus } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { FormEvent } from 'react';
import { BusyButton } from '../../shared/busy-button.js';
import { formatCount } from '../../shared/format.js';
import { t } from '../../shared/text.js';
import { path, readAll, readPublic, request, withQuery } from '../api/requests.js';
import type { Page as List, Sale } from '../api/types.js';
import { ActionForm, confirm, IN_ROW, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { slugError } from '../parts/fields.js';
import { FilePicker } from '../parts/file-picker.js';
import { Page, Panel } from '../parts/layout.js';
import type { Question } from '../parts/question.js';
import { Empty, Failure } from '../parts/states.js';
import { PagedTable, timeColumn } from '../parts/tables.js';
import { RegionOutline } from './region-outline.js';

interface Region {
  id: string;
  polygons: number;
  updatedAt: string;
}

async function questionIfTaken(id: string): Promise<Question | undefined> {
  if (!(await readAll<Region>('/regions')).some((region) => region.id === id)) return undefined;
  const lists = ['live', 'paused', 'scheduled'].flatMap((status) =>
    ['false', 'true'].map((test) => readAll<Sale>(withQuery('/sales', { status, test }))),
  );
  const sales = (await Promise.all(lists)).flat().filter(({ regionIds }) => regionIds.includes(id));
  return {
    title: t('Replace the region {id}?', { id }),
    consequence:
      sales.length > 0
        ? t('Its present outline is lost. This changes at once who can buy in: {sales}', {
            sales: sales.map(({ title }) => title).join(', '),
          })
        : t('Its present outline is lost. No running or scheduled sale uses it.'),
    yes: t('Replace'),
  };
}

function RegionForm() {
  const form = useForm({ initialValues: { id: '', file: undefined as File | undefined }, validate: { id: slugError } });
  const { id, file } = form.values;
  return (
    <ActionForm
      form={form}
      submit={t('Save')}
      isDisabled={!file}
      question={() => questionIfTaken(id)}
      run={() => request('PUT', path`/regions/${id}`, { body: file })}
      done={t('Saved.')}
      onDone={() => openDialog(id, <RegionOutline regionId={id} />)}
    >
      <TextInput
        data-autofocus
        label={t('Region ID')}
        placeholder="shanghai"
        description={t('A region that has this ID already is replaced.')}
        {...form.getInputProps('id')}
      />
      <Text size="sm">{t('The outline comes from a GeoJSON file, which most map tools can save.')}</Text>
      <FilePicker accept=".geojson,.json" file={file} onPick={(picked) => form.setFieldValue('file', picked)} />
    </ActionForm>
  );
}

function RegionButtons({ id }: { id: string }) {
  const remove = () =>
    confirm(
      t('Delete {name}?', { name: id }),
      t('Its outline is gone for good. A region that an open sale uses cannot be deleted.'),
      {
        submit: t('Delete'),
        run: () => request('DELETE', path`/regions/${id}`),
        done: t('Deleted.'),
      },
    );
  return (
    <>
      <RoleButton {...IN_ROW} onClick={() => openDialog(id, <RegionOutline regionId={id} />)}>
        {t('View')}
      </RoleButton>
      <RoleButton needs="operator" {...IN_ROW} color="red" onClick={remove}>
        {t('Delete')}
      </RoleButton>
    </>
  );
}

function PlaceCheck() {
  const [lat, setLat] = useInputState('');
  const [lng, setLng] = useInputState('');
  const check = useMutation({
    mutationFn: () => readPublic<List<{ id: string }>>(withQuery('/regions', { lat: lat.trim(), lng: lng.trim() })),
  });
  const ids = check.data?.data.map(({ id }) => id).join(', ');
  const onSubmit = (event: FormEvent) => {
    event.preventDefault();
    check.mutate();
  };
  return (
    <Panel title={t('Check a place')}>
      <form onSubmit={onSubmit} onChange={check.reset}>
        <Group gap="xs" align="end">
          <TextInput label={t('Latitude')} placeholder="31.23" w={140} value={lat} onChange={setLat} />
          <TextInput label={t('Longitude')} placeholder="121.47" w={140} value={lng} onChange={setLng} />
          <BusyButton type="submit" variant="light" loading={check.isPending}>
            {t('Check')}
          </BusyButton>
          <Text size="sm" role="status" mb={8}>
            {ids !== undefined && (ids ? t('It lies in: {ids}', { ids }) : t('It lies in no region.'))}
          </Text>
        </Group>
      </form>
      {check.error && <Failure error={check.error} />}
    </Panel>
  );
}

export function RegionsPage() {
  return (
    <Page
      title={t('Regions')}
      about={t(
        'A sale can be limited to regions. Unless your own server places the order, the location is what the buyer’s device claims.',
      )}
      actions={
        <RoleButton
          needs="operator"
          variant="filled"
          icon={IconPlus}
          onClick={() => openDialog(t('Add region'), <RegionForm />)}
        >
          {t('Add region')}
        </RoleButton>
      }
    >
      <Panel flush>
        <PagedTable<Region>
          url="/regions"
          keyOf={({ id }) => id}
          columns={[
            { title: t('Region ID'), cell: ({ id }) => id },
            { title: t('Areas'), isNumber: true, cell: ({ polygons }) => formatCount(polygons) },
            timeColumn(t('Updated'), (region) => region.updatedAt),
            { cell: ({ id }) => <RegionButtons id={id} /> },
          ]}
          empty={<Empty icon={IconMap2} title={t('No regions yet')} />}
        />
      </Panel>
      <PlaceCheck />
    </Page>
  );
}
