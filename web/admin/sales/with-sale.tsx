import { IconError404 } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { t } from '../../shared/text.js';
import { path, Refusal, useRead } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { TextLink } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';

interface Props {
  saleId: string;
  everyMs?: number;
  children: (sale: Sale) => ReactNode;
}

/** Nothing stays of a sale that was deleted, though the page may have read it before. */
export function WithSale({ saleId, everyMs, children }: Props) {
  const query = useRead<Sale>(path`/sales/${saleId}`, everyMs);
  if (query.error instanceof Refusal && query.error.code === 'not_found') {
    return (
      <Empty icon={IconError404} title={t('There is no such sale')}>
        <TextLink href="/sales">{t('All sales')}</TextLink>
      </Empty>
    );
  }
  return <Loaded query={query}>{children}</Loaded>;
}
