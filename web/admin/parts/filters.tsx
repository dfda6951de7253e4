import { Button, Group, NativeSelect, TextInput, type TextInputProps } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import { type FormEvent, useEffect, useState } from 'react';
import { useSearchParams } from 'wouter';
import { t } from '../../shared/text.js';

export interface Filter {
  name: string;
  label: string;
  /** Makes it a choice, which applies at once. */
  options?: { value: string; label: string }[];
  /** What a choice is called while none is made. */
  unset?: string;
}

/** The service lists tests apart from the rest, never with them. */
export function testFilter(): Filter {
  return { name: 'test', label: t('Real or test'), unset: t('Real'), options: [{ value: 'true', label: t('Test') }] };
}

/** Filters live in the address, so that a search can be bookmarked, and is still there after going back. */
export function useFilters(): Partial<Record<string, string>> {
  return Object.fromEntries(useSearchParams()[0]);
}

/** Follows the address when a link changes it, so that it never shows a filter that the list does not have. */
function SearchField({ applied, ...input }: TextInputProps & { applied: string }) {
  const [typed, setTyped] = useState(applied);
  useEffect(() => setTyped(applied), [applied]);
  return (
    <TextInput
      type="search"
      autoComplete="off"
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
      {...input}
    />
  );
}

export function FilterBar({ filters }: { filters: Filter[] }) {
  const [search, setSearch] = useSearchParams();
  const apply = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const typed = [...new FormData(event.currentTarget)] as [string, string][];
    setSearch(
      typed.filter(([, value]) => value !== ''),
      { replace: true },
    );
  };
  return (
    <form role="search" onSubmit={apply}>
      <Group p="md" gap="xs" align="end">
        {filters.map(({ name, label, options, unset = t('All') }) => {
          const value = search.get(name) ?? '';
          const input = { name, label, flex: '1 1 140px', maw: 240 };
          return options ? (
            <NativeSelect
              key={name}
              {...input}
              value={value}
              data={[{ value: '', label: unset }, ...options]}
              onChange={(event) => event.target.form?.requestSubmit()}
            />
          ) : (
            <SearchField key={name} applied={value} {...input} />
          );
        })}
        {filters.some(({ options }) => !options) && (
          <Button type="submit" variant="light" leftSection={<IconSearch size={16} />}>
            {t('Search')}
          </Button>
        )}
      </Group>
    </form>
  );
}
