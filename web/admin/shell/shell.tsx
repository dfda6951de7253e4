import {
  ActionIcon,
  AppShell,
  Avatar,
  Box,
  Burger,
  Button,
  Divider,
  Group,
  NavLink,
  ScrollArea,
  Stack,
} from '@mantine/core';
import { useDisclosure, useMediaQuery } from '@mantine/hooks';
import { IconClock, IconLogout } from '@tabler/icons-react';
import { useContext } from 'react';
import { Link, useLocation } from 'wouter';
import { Brand, LanguageSwitch } from '../../shared/brand.js';
import { t } from '../../shared/text.js';
import { callerName, includesRole, MeContext, ROLE_NAMES, setToken } from '../api/session.js';
import { DialogHost } from '../parts/dialog.js';
import { TwoLines } from '../parts/layout.js';
import { QuestionHost } from '../parts/question.js';
import { TimeZonePicker } from '../parts/time-zone-picker.js';
import { askToLeave } from '../parts/unsaved-work.js';
import { HealthLights, HealthWarnings, useHealth } from './health.js';
import { Pages, SECTIONS } from './sections.js';

function Menu({ onChoose }: { onChoose: () => void }) {
  const { role } = useContext(MeContext);
  const [location] = useLocation();
  return SECTIONS.filter(({ needs }) => includesRole(role, needs)).map(({ path, query = '', label, icon: Symbol }) => (
    <NavLink
      key={path}
      component={Link}
      href={path + query}
      label={t(label)}
      leftSection={<Symbol size={18} stroke={1.7} />}
      aria-current={location.startsWith(path) ? 'page' : undefined}
      onClick={onChoose}
      fw={500}
      bdrs="md"
    />
  ));
}

function Account() {
  const me = useContext(MeContext);
  const name = callerName(me);
  return (
    <Group gap="xs" wrap="nowrap">
      <Avatar name={name} color="indigo" size={32} aria-hidden />
      <Box flex={1} miw={0}>
        <TwoLines below={t(ROLE_NAMES[me.role])}>{name}</TwoLines>
      </Box>
      <ActionIcon
        variant="subtle"
        color="gray"
        aria-label={t('Sign out')}
        title={t('Sign out')}
        onClick={() => askToLeave(() => setToken(null))}
      >
        <IconLogout size={18} />
      </ActionIcon>
    </Group>
  );
}

export function Shell() {
  const [isMenuOpen, menu] = useDisclosure();
  const isNarrow = useMediaQuery('(max-width: 61.99em)');
  const health = useHealth();
  const zoneSelect = { size: 'xs', 'aria-label': t('Time zone'), leftSection: <IconClock size={14} /> };
  return (
    <AppShell
      header={{ height: 56 }}
      navbar={{ width: 232, breakpoint: 'md', collapsed: { mobile: !isMenuOpen } }}
      padding={{ base: 'sm', sm: 'lg' }}
    >
      <Button component="a" href="#content" className="skip-link" pos="fixed" top={8} left={8} style={{ zIndex: 300 }}>
        {t('Skip to content')}
      </Button>
      <AppShell.Header>
        <Group h="100%" px="md" gap="sm" wrap="nowrap">
          <Burger
            opened={isMenuOpen}
            onClick={menu.toggle}
            hiddenFrom="md"
            size="sm"
            aria-label={t('Menu')}
            aria-expanded={isMenuOpen}
          />
          <Box flex={1}>
            <Brand />
          </Box>
          <TimeZonePicker {...zoneSelect} visibleFrom="xs" />
          <LanguageSwitch />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar inert={isNarrow && !isMenuOpen}>
        <AppShell.Section grow component={ScrollArea} p="xs">
          <Menu onChoose={menu.close} />
        </AppShell.Section>
        <Stack p="md" gap="sm">
          <TimeZonePicker {...zoneSelect} hiddenFrom="xs" />
          <HealthLights health={health} />
          <Divider />
          <Account />
        </Stack>
      </AppShell.Navbar>
      <AppShell.Main id="content" tabIndex={-1} style={{ outline: 'none' }}>
        <Box maw={1280} mx="auto">
          <HealthWarnings health={health} />
          <Pages />
        </Box>
      </AppShell.Main>
      <DialogHost />
      <QuestionHost />
    </AppShell>
  );
}
