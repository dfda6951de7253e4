import type { TextInputProps } from '@mantine/core';
import { prefer, preferences, TIME_ZONES } from '../../shared/preferences.js';
import { t } from '../../shared/text.js';
import { Picker } from './picker.js';

/** By the last part of a zone's name. A browser can name a zone's country in Chinese, but not its city. */
const CITIES: Partial<Record<string, string[]>> = {
  Shanghai: ['上海', '北京', '北京时间', '中国', '广州', '深圳', '杭州', 'Beijing', 'China'],
  Hong_Kong: ['香港'],
  Macau: ['澳门'],
  Taipei: ['台北'],
  Tokyo: ['东京'],
  Seoul: ['首尔'],
  Bangkok: ['曼谷'],
  Kuala_Lumpur: ['吉隆坡'],
  Manila: ['马尼拉'],
  Saigon: ['胡志明市', '河内', 'Ho Chi Minh', 'Hanoi'],
  Calcutta: ['新德里', '孟买', 'Kolkata', 'Delhi', 'Mumbai'],
  Dubai: ['迪拜'],
  London: ['伦敦'],
  Paris: ['巴黎'],
  Berlin: ['柏林'],
  Madrid: ['马德里'],
  Rome: ['罗马'],
};

const aliases = new Map<string, string[]>();

function aliasesOf(zone: string): string[] {
  if (!aliases.has(zone)) {
    const city = zone.split('/').at(-1)!;
    const parts = new Intl.DateTimeFormat('zh-CN', { timeZone: zone, timeZoneName: 'shortGeneric' }).formatToParts();
    aliases.set(zone, [city, ...(CITIES[city] ?? []), parts.find(({ type }) => type === 'timeZoneName')!.value]);
  }
  return aliases.get(zone)!;
}

/** Sets the zone of the whole dashboard, unless it is given an `onChange`. */
export function TimeZonePicker(
  props: Omit<TextInputProps, 'value' | 'onChange'> & { onChange?: (zone: string) => void },
) {
  return (
    <Picker
      options={TIME_ZONES}
      aliasesOf={aliasesOf}
      value={preferences.timeZone}
      onChange={(zone) => prefer('timeZone', zone)}
      nothingFound={t('Try a large city, such as Shanghai')}
      {...props}
    />
  );
}
