import { notifications } from '@mantine/notifications';
import { createElement } from 'react';
import { preferences } from '../shared/preferences.js';
import { t } from '../shared/text.js';
import type { FlashSaleElement } from '../widget/public/widget.js';
import { getToken, shop } from './guest.js';

const THEME = { '--flashsale-accent': '#4263eb', '--flashsale-surface': 'var(--mantine-color-body)' };

/** What any shop does: it gives the token, and takes the payment. Here that moves no money. */
function connect(widget: FlashSaleElement): () => void {
  const pay = async ({ detail }: CustomEvent<{ id: string }>): Promise<void> => {
    const payment = await shop.payInSandbox(detail.id).catch(() => undefined);
    if (!payment?.ok)
      notifications.show({ color: 'red', message: t('The service did not answer'), withCloseButton: false });
    widget.refresh();
  };
  widget.getToken = getToken;
  widget.addEventListener('flashsale-checkout', pay);
  return () => widget.removeEventListener('flashsale-checkout', pay);
}

export function WidgetHost({ saleId }: { saleId: string }) {
  return createElement('flash-sale', { ref: connect, sale: saleId, lang: preferences.language, style: THEME });
}
