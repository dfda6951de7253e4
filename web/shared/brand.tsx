import { Button, Group, Text } from '@mantine/core';
import { IconLanguage } from '@tabler/icons-react';
import logo from './logo.svg';
import { prefer, preferences } from './preferences.js';

export function Brand() {
  return (
    <Group gap={8} wrap="nowrap">
      <img src={logo} alt="" width={28} height={28} />
      <Text fw={700} size="lg" textWrap="nowrap">
        flashsale
      </Text>
    </Group>
  );
}

/** Names the other language in that language, so that its readers can find it. */
export function LanguageSwitch() {
  const other = preferences.language === 'zh' ? 'en' : 'zh';
  return (
    <Button
      variant="subtle"
      color="gray"
      size="compact-sm"
      lang={other}
      leftSection={<IconLanguage size={16} />}
      onClick={() => prefer('language', other)}
    >
      {other === 'zh' ? '中文' : 'English'}
    </Button>
  );
}
