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
    Modal: { styles: { title: { fontWeight: 650 } } },
  },
});

/** The library's own grey for secondary text is too pale to read on white. */
const readableGrey: CSSVariablesResolver = () => ({
  variables: {},
  light: { '--mantine-color-dimmed': '#626a73' },
  dark: { '--mantine-color-dimmed': '#a6a7ab' },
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
      cssVariablesResolver={readableGrey}
      getStyleNonce={() => nonce}
    >
      <QueryClientProvider client={queries}>
        <Notifications limit={3} />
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
