import { Group, TextInput } from '@mantine/core';
import type { GetInputPropsReturnType } from '@mantine/form';
import { t } from '../../shared/text.js';
import { Picker } from '../parts/picker.js';
import { TimeField } from '../parts/time-field.js';
import type { ItemFrame, ItemValues } from './item-values.js';
import type { MoreRules } from './more-rules.js';

interface Props {
  sku: string;
  frame: ItemFrame;
  rules: MoreRules;
  field: (name: keyof ItemValues) => GetInputPropsReturnType;
}

/** An item's group, variant, shared stock and time slot, as far as those rules are open. */
export function ItemRuleFields({ sku, frame, rules: { isOpen }, field }: Props) {
  if (!isOpen('groups') && !isOpen('variants') && !isOpen('sharing') && !isOpen('slots')) return null;
  return (
    <Group gap="xs" align="start" w="100%">
      {isOpen('groups') && (
        <Picker
          label={t('Group')}
          isFree
          options={frame.groupIds}
          placeholder={t('None')}
          nothingFound={t('There is no such group')}
          flex="1 1 140px"
          {...field('group')}
        />
      )}
      {isOpen('variants') && (
        <TextInput
          data-rule="variants"
          label={t('Variant')}
          description={t('Its label in the group’s picker, such as EU 42.')}
          flex="1 1 140px"
          {...field('variant')}
        />
      )}
      {isOpen('sharing') && (
        <Picker
          data-rule="sharing"
          label={t('Shares the stock of')}
          isFree
          options={frame.ownerSkus.filter((owner) => owner !== sku.trim())}
          placeholder={t('None')}
          nothingFound={t('Choose an item with stock of its own')}
          flex="1 1 140px"
          {...field('stockOf')}
        />
      )}
      {isOpen('slots') && (
        <>
          <TimeField
            data-rule="slots"
            label={t('Slot starts')}
            description={t('Empty: from the sale’s start.')}
            flex="1 1 230px"
            {...field('startsAt')}
          />
          <TimeField
            label={t('Slot ends')}
            description={t('Empty: until the sale’s end.')}
            flex="1 1 230px"
            {...field('endsAt')}
          />
        </>
      )}
    </Group>
  );
}
