import { Container } from '@mantine/core';
import { Router } from 'wouter';
import { mount } from '../shared/mount.js';
import { useRead } from './api/requests.js';
import { type Me, MeContext, useIsSignedIn } from './api/session.js';
import { Loaded } from './parts/states.js';
import { askToLeave } from './parts/unsaved-work.js';
import { Shell } from './shell/shell.js';
import { SignIn } from './shell/sign-in.js';

function SignedIn() {
  const me = useRead<Me>('/me');
  if (!me.data) {
    return (
      <Container size="xs" pt="20vh">
        <Loaded query={me}>{() => null}</Loaded>
      </Container>
    );
  }
  return (
    <MeContext value={me.data}>
      <Shell />
    </MeContext>
  );
}

function Dashboard() {
  return (
    <Router base="/admin" aroundNav={(navigate, to, options) => askToLeave(() => navigate(to, options))}>
      {useIsSignedIn() ? <SignedIn /> : <SignIn />}
    </Router>
  );
}

mount(Dashboard);
