import { Anchor, Group, Paper, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { IconChevronLeft } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

interface PageProps {
  title: string;
  badge?: ReactNode;
  about?: ReactNode;
  back?: { href: string; label: string };
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badge, about, back, actions, children }: PageProps) {
  useDocumentTitle(`${title} · flashsale`);
  return (
    <Stack gap="md">
      <Group justify="space-between" align="end">
        <Stack gap={4} flex="1 1 auto" miw={0} align="start">
          {back && (
            <Anchor
              component={Link}
              href={back.href}
              size="sm"
              c="dimmed"
              display="flex"
              style={{ alignItems: 'center' }}
            >
              <IconChevronLeft size={16} />
              {back.label}
            </Anchor>
          )}
          <Group gap="sm">
            <Title order={1} size="h2">
              {title}
            </Title>
            {badge}
          </Group>
          {about && (
            <Text c="dimmed" size="sm" maw={720}>
              {about}
            </Text>
          )}
        </Stack>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </Stack>
  );
}

interface PanelProps {
  title?: string;
  about?: ReactNode;
  actions?: ReactNode;
  /** For a table, which runs to the edges. */
  flush?: boolean;
  children?: ReactNode;
}

export function Panel({ title, about, actions, flush, children }: PanelProps) {
  return (
    <Paper component="section" aria-label={title} miw={0} style={{ overflow: 'hidden' }}>
      {title && (
        <Group justify="space-between" p="md" pb={flush || !children ? 'md' : 0} gap="xs">
          <div style={{ flex: '1 1 200px' }}>
            <Title order={2} size="h5">
              {title}
            </Title>
            {about && (
              <Text c="dimmed" size="sm">
                {about}
              </Text>
            )}
          </div>
          {actions && <Group gap="xs">{actions}</Group>}
        </Group>
      )}
      {flush ? children : children && <Stack p="md">{children}</Stack>}
    </Paper>
  );
}

export function Figure({ label, value, note }: { label: string; value: string; note?: string }) {
  return (
    <Paper p="md" role="group" aria-label={label} flex="1 1 140px" miw="min-content">
      <Text size="sm" c="dimmed">
        {label}
      </Text>
      <Text fz={{ base: 20, sm: 26 }} fw={650} lh={1.3} textWrap="nowrap">
        {value}
      </Text>
      <Text size="xs" c="dimmed">
        {note}
      </Text>
    </Paper>
  );
}

/** A main line with a quieter one below it. */
export function TwoLines({ children, below }: { children: ReactNode; below?: ReactNode }) {
  return (
    <div>
      <Text size="sm" fw={500} component="div">
        {children}
      </Text>
      <Text size="xs" c="dimmed" component="div">
        {below !== children && below}
      </Text>
    </div>
  );
}

export function TextLink({ href, children }: { href: string; children: ReactNode }) {
  return (
    <Anchor component={Link} href={href} inherit>
      {children}
    </Anchor>
  );
}
