import { useForm } from '@mantine/form';
import { useState } from 'react';
import { useLocation } from 'wouter';
import { queries } from '../../shared/mount.js';
import { randomId } from '../../shared/random-id.js';
import { t } from '../../shared/text.js';
import { path, request, useRead } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { changedFields } from '../parts/fields.js';
import { Page } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { ItemRows } from './item-rows.js';
import { BasicFields, FairnessFields, PaymentFields } from './sale-fields.js';
import {
  blankSale,
  copiedSale,
  itemBody,
  newSaleErrors,
  type SaleValues,
  saleValues,
  settingsBody,
  settingsErrors,
} from './sale-values.js';

export function NewSalePage({ from }: { from?: SaleValues }) {
  const [, navigate] = useLocation();
  const form = useForm({ initialValues: from ?? blankSale(), validate: newSaleErrors });
  // Fixed for this form, so that sending it twice cannot make two sales.
  const [generatedId] = useState(() => `sale-${randomId(4)}`);
  const create = () => {
    const { id, currency, items } = form.values;
    const body = {
      id: id || generatedId,
      currency,
      items: items.map((item) => itemBody({ ...item, sku: item.sku.trim() }, currency)),
      ...settingsBody(form.values),
    };
    return request<Sale>('POST', '/sales', { body });
  };
  const open = (sale: Sale) => {
    // A deleted sale may have had this id.
    queries.setQueryData([path`/sales/${sale.id}`], sale);
    navigate(path`/sales/${sale.id}/items`);
  };
  return (
    <Page title={t('New sale')} back={{ href: '/sales', label: t('Sales') }}>
      <ActionForm
        form={form}
        submit={t('Create sale')}
        run={create}
        done={t('The sale is created.')}
        onDone={open}
        onCancel={() => navigate('/sales')}
      >
        <BasicFields form={form} />
        <ItemRows form={form} />
        <FairnessFields form={form} />
        <PaymentFields form={form} />
      </ActionForm>
    </Page>
  );
}

export function CopySalePage({ saleId }: { saleId: string }) {
  return (
    <Loaded query={useRead<Sale>(path`/sales/${saleId}`)}>{(sale) => <NewSalePage from={copiedSale(sale)} />}</Loaded>
  );
}

export function EditSalePage({ saleId }: { saleId: string }) {
  return (
    <Loaded query={useRead<Sale>(path`/sales/${saleId}`)}>{(sale) => <EditSale key={saleId} sale={sale} />}</Loaded>
  );
}

function EditSale({ sale }: { sale: Sale }) {
  const [, navigate] = useLocation();
  const [before] = useState(() => saleValues(sale));
  const form = useForm({ initialValues: before, validate: settingsErrors });
  const salePath = path`/sales/${sale.id}`;
  const save = () =>
    request<Sale>('PATCH', salePath, { body: changedFields(settingsBody(before), settingsBody(form.values)) });
  const leave = () => navigate(salePath);
  return (
    <Page title={t('Edit sale')} back={{ href: salePath, label: sale.title }}>
      <ActionForm form={form} submit={t('Save')} run={save} done={t('Saved.')} onDone={leave} onCancel={leave}>
        <BasicFields form={form} sale={sale} />
        <FairnessFields form={form} />
        <PaymentFields form={form} />
      </ActionForm>
    </Page>
  );
}
