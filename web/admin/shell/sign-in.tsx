import { Center, Group, Paper, PasswordInput, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle, useInputState } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import type { FormEvent } from 'react';
import { Brand, LanguageSwitch } from '../../shared/brand.js';
import { BusyButton } from '../../shared/busy-button.js';
import { t } from '../../shared/text.js';
import { Refusal, request } from '../api/requests.js';
import { setToken } from '../api/session.js';
import { Failure } from '../parts/states.js';

async function signIn(token: string): Promise<void> {
  // No header could carry anything else, and `fetch` would fail as if the service were down.
  if (!/^[\x20-\x7e]+$/.test(token)) throw new Refusal('unauthorized');
  await request('GET', '/me', { token });
  setToken(token);
}

export function SignIn() {
  const [token, setTyped] = useInputState('');
  const attempt = useMutation({ mutationFn: signIn });
  useDocumentTitle(`${t('Sign in')} · flashsale`);
  const isRefused = attempt.error instanceof Refusal && attempt.error.code === 'unauthorized';
  const onSubmit = (event: FormEvent) => {
    event.preventDefault();
    attempt.mutate(token.trim());
  };
  return (
    <Center component="main" mih="90dvh" p="md">
      <Stack w={400} maw="100%">
        <Group justify="space-between">
          <Brand />
          <LanguageSwitch />
        </Group>
        <Paper component="form" p="xl" shadow="sm" onSubmit={onSubmit}>
          <Stack>
            <div>
              <Title order={1} size="h3">
                {t('Sign in')}
              </Title>
              <Text c="dimmed" size="sm">
                {t('Prepare, watch and settle your sales.')}
              </Text>
            </div>
            <PasswordInput
              autoFocus
              autoComplete="current-password"
              label={t('Admin token or key')}
              description={t('Whoever set up the service has the token, and can make a key for you.')}
              error={isRefused && t('This token is not valid')}
              value={token}
              onChange={setTyped}
            />
            {attempt.error && !isRefused && <Failure error={attempt.error} />}
            <BusyButton type="submit" loading={attempt.isPending}>
              {t('Sign in')}
            </BusyButton>
          </Stack>
        </Paper>
      </Stack>
    </Center>
  );
}
