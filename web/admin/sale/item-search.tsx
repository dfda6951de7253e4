import { Group, Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { t } from '../../shared/text.js';
import type { Item } from '../api/types.js';
import { folded } from '../parts/picker.js';

const FEW_ITEMS = 10;

/** Finds items by SKU, name or group. A list that is seen at a glance has no search box. */
export function useItemSearch(items: Item[]) {
  const [typed, setTyped] = useInputState('');
  const wanted = folded(typed);
  const found = items.filter(({ sku, title, group }) =>
    [sku, title, group ?? ''].some((text) => folded(text).includes(wanted)),
  );
  const searchBox = (items.length > FEW_ITEMS || typed !== '') && (
    <Group gap="sm">
      <TextInput
        type="search"
        aria-label={t('Find an item')}
        placeholder={t('Find an item')}
        leftSection={<IconSearch size={16} />}
        value={typed}
        onChange={setTyped}
      />
      <Text size="sm" c="dimmed" role="status">
        {wanted
          ? t('{found} of {count} items', { found: found.length, count: items.length })
          : t('{count} items', { count: items.length })}
      </Text>
    </Group>
  );
  return { found, searchBox };
}
