import '@mantine/core/styles.css';
import '@mantine/notifications/styles.css';
import './page.css';
import { createTheme, type CSSVariablesResolver, MantineProvider } from '@mantine/core';
import { Notifications } from '@mantine/notifications';
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { type ComponentType, useEffect } from 'react';
import { createRoot } from 'react-dom/client';
import { locale, usePreferences } from './preferences.js';

const FONTS = 'system-ui, "Segoe UI", Roboto, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';

const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: 7,
  defaultRadius: 'md',
  fontFamily: FONTS,
  headings: { fontFamily: FONTS, fontWeight: '650' },
  cursorType: 'pointer',
  respectReducedMotion: true,
  components: {
    Paper: { defaultProps: { withBorder: true } },
    Badge: {
      defaultProps: { variant: 'light', tt: 'none', fw: 600, miw: 'max-content' },
    },
    InputWrapper: { defaultProps: { inputWrapperOrder: ['label', 'input', 'error', 'description'] } },
    // The page has a header of its own.
    ModalHeader: { defaultProps: { component: 'div' } },
    Notification: { defaultProps: { withBorder: true } },
    Modal: { styles: { title: { fontWeight: 650 } } },
  },
});

const READABLE_REDS = { '--mantine-color-red-filled': '#c92a2a', '--mantine-color-red-filled-hover': '#b02525' };

/** The library's own shades of these are too pale to read. */
const readableColors: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    ...READABLE_REDS,
    '--mantine-color-dimmed': '#626a73',
    '--mantine-color-anchor': '#3b5bdb',
    '--mantine-color-error': '#c92a2a',
    '--mantine-color-green-light-color': '#237032',
    '--mantine-color-orange-light-color': '#b0390a',
    '--mantine-color-red-light-color': '#b02525',
  },
  dark: { ...READABLE_REDS, '--mantine-color-dimmed': '#a6a7ab', '--mantine-color-error': '#ff8787' },
});

export const queries = new QueryClient({
  // A failure shows at once, and an action is never held back to run at some later time.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

function Root({ App, nonce }: { App: ComponentType; nonce: string }) {
  const { language } = usePreferences();
  useEffect(() => {
    document.documentElement.lang = locale();
  }, [language]);
  return (
    <MantineProvider
      theme={theme}
      defaultColorScheme="auto"
      cssVariablesResolver={readableColors}
      getStyleNonce={() => nonce}
    >
      <QueryClientProvider client={queries}>
        {/* In a corner they would cover a form's or a row's buttons. */}
        <Notifications limit={3} position="bottom-center" />
        <App />
      </QueryClientProvider>
    </MantineProvider>
  );
}

export function mount(App: ComponentType): void {
  const nonce = document.querySelector<HTMLMetaElement>('meta[property=csp-nonce]')?.nonce ?? '';
  // The library that locks scrolling behind a dialog looks for the nonce under this name.
  Object.assign(globalThis, { __webpack_nonce__: nonce });
  createRoot(document.getElementById('root')!).render(<Root App={App} nonce={nonce} />);
}
