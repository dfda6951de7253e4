import { Button, Menu } from '@mantine/core';
import { IconChevronDown } from '@tabler/icons-react';
import { useState } from 'react';
import { t, type Text } from '../../shared/text.js';
import type { Item } from '../api/types.js';
import { TwoLines } from '../parts/layout.js';
import type { ItemValues } from './item-values.js';
import { BLANK_ROOM } from './room-values.js';
import { BLANK_ACCESS, BLANK_GROUP } from './rule-values.js';
import type { SaleFormProps, SaleValues } from './sale-values.js';

// The rules that a plain sale's form does not show.

const RULES = {
  room: ['Waiting room', 'Lets a crowd in fairly, at a pace that you set'],
  challenge: ['Check for scripts', 'Asked once, on joining the room or the line'],
  access: ['Who may buy, and when', 'Members first, or a presale code'],
  person: ['One for each person', 'Accounts with the same phone or card count as one'],
  groups: ['Groups', 'One limit for several items, such as all sizes of a style'],
  variants: ['Sizes and colours', 'Buyers see the items of a group as one card with a picker'],
  slots: ['Time slots', 'Items that go on sale at different times'],
  sharing: ['Shared stock', 'Several prices for the same units'],
  carts: ['Carts', 'Several items in one payment, all or nothing'],
  pace: ['Pace of the line', 'Spares your checkout when many win at once'],
  grace: ['Grace for payments', 'Time for a payment made at the last moment to arrive'],
} satisfies Record<string, [name: Text, about: Text]>;

export type Rule = keyof typeof RULES;

export interface MoreRules {
  isOpen: (rule: Rule) => boolean;
  open: (rule: Rule) => void;
}

export function rulesOfItems(items: (Item | ItemValues)[]): Rule[] {
  return [
    ...(items.some((item) => ('variant' in item ? item : item.metadata).variant) ? (['variants'] as const) : []),
    ...(items.some(({ startsAt, endsAt }) => startsAt || endsAt) ? (['slots'] as const) : []),
    ...(items.some(({ stockOf }) => stockOf) ? (['sharing'] as const) : []),
  ];
}

function rulesOf({ items, carts, linePerSecond, challenge, paymentGraceSeconds, onePer }: SaleValues): Rule[] {
  return [
    ...rulesOfItems(items),
    ...(onePer.length > 0 ? (['person'] as const) : []),
    ...(carts ? (['carts'] as const) : []),
    ...(challenge === 'off' ? [] : (['challenge'] as const)),
    ...(linePerSecond ? (['pace'] as const) : []),
    ...(paymentGraceSeconds === '' ? [] : (['grace'] as const)),
  ];
}

/** A list is open while it has rows, and the room while there is one. Any other rule stays open once it is used or asked for. */
export function useMoreRules(form: SaleFormProps['form']): MoreRules {
  const [opened, setOpened] = useState(() => rulesOf(form.values));
  // A colleague's edit can bring a rule into an open form.
  const used = rulesOf(form.values).filter((rule) => !opened.includes(rule));
  if (used.length > 0) setOpened([...opened, ...used]);
  return {
    isOpen: (rule) => {
      if (rule === 'room') return form.values.room !== null;
      return rule === 'access' || rule === 'groups' ? form.values[rule].length > 0 : opened.includes(rule);
    },
    open: (rule) => {
      setOpened([...opened, rule]);
      if (rule === 'access') form.insertListItem('access', BLANK_ACCESS);
      if (rule === 'groups' || (rule === 'variants' && form.values.groups.length === 0))
        form.insertListItem('groups', BLANK_GROUP);
      if (rule === 'room') form.setFieldValue('room', BLANK_ROOM);
      if (rule === 'challenge') form.setFieldValue('challenge', 'work');
      if (rule === 'carts') form.setFieldValue('carts', true);
    },
  };
}

/** Offers those of `offered` that are not open. Each rule's first field is marked with `data-rule`, and gets the focus. */
export function RuleMenu({ label, offered, rules }: { label: string; offered: Rule[]; rules: MoreRules }) {
  const closed = offered.filter((rule) => !rules.isOpen(rule));
  const open = (rule: Rule) => {
    rules.open(rule);
    setTimeout(() => document.querySelector<HTMLElement>(`[data-rule=${rule}]`)?.focus());
  };
  return (
    closed.length > 0 && (
      <Menu position="bottom-end" width={300} returnFocus={false}>
        <Menu.Target>
          <Button variant="subtle" size="compact-sm" rightSection={<IconChevronDown size={14} />}>
            {label}
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {closed.map((rule) => (
            <Menu.Item key={rule} onClick={() => open(rule)}>
              <TwoLines below={t(RULES[rule][1])}>{t(RULES[rule][0])}</TwoLines>
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    )
  );
}
