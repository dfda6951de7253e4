import { NativeSelect, TagsInput, Text, TextInput } from '@mantine/core';
import type { KeyboardEvent } from 'react';
import { countOrNull, numberOf } from '../../shared/count.js';
import { t } from '../../shared/text.js';
import { CountField } from '../parts/fields.js';
import { Panel } from '../parts/layout.js';
import { sum } from '../parts/sum.js';
import { TimeField } from '../parts/time-field.js';
import { AddRowButton, FormNote, FormRow } from './form-rows.js';
import { BLANK_ACCESS, BLANK_GROUP } from './rule-values.js';
import type { SaleFormProps } from './sale-values.js';

/** Enter ends a value, and a second one must not send the form. */
function holdEnter(event: KeyboardEvent<HTMLInputElement>): void {
  if (event.key === 'Enter' && event.currentTarget.value.trim() === '') event.preventDefault();
}

export function OnePerField({ form }: SaleFormProps) {
  return (
    <TagsInput
      data-rule="person"
      label={t('One for each person')}
      description={t(
        'Fields of the login, such as phone, card. Name only what your shop has verified. Fixed after the first order or entry.',
      )}
      splitChars={[',', '，', '、']}
      isDuplicate={(name, others) => others.includes(name)}
      onKeyDown={holdEnter}
      {...form.getInputProps('onePer')}
      onChange={(names) => form.setFieldValue('onePer', [...new Set(names.map((name) => name.trim()))])}
    />
  );
}

export function AccessRows({ form }: SaleFormProps) {
  const { access } = form.values;
  if (access.length === 0) return null;
  const isOpenToAll = access.some(({ kind }) => kind === 'everyone');
  return (
    <Panel
      title={t('Who may buy, and when')}
      about={t(
        'A buyer may buy from the earliest time among the rules that fit them. To let some in early, start the sale then, and give everyone a later time.',
      )}
    >
      {access.map(({ kind }, index) => {
        const field = (name: string) => form.getInputProps(`access.${index}.${name}`);
        return (
          <FormRow
            key={index}
            name={t('Rule {number}', { number: index + 1 })}
            onRemove={() => form.removeListItem('access', index)}
          >
            <NativeSelect
              data-rule="access"
              label={t('Buyers')}
              flex="1 1 160px"
              data={[
                { value: 'claim', label: t('Members') },
                { value: 'code', label: t('With a presale code') },
                { value: 'invited', label: t('With an invitation') },
                { value: 'everyone', label: t('Everyone') },
              ]}
              {...field('kind')}
            />
            {kind === 'claim' && (
              <>
                <TextInput
                  label={t('Field of their login')}
                  withAsterisk
                  description={t('Such as tier. Your engineer knows it.')}
                  flex="1 1 160px"
                  {...field('claim')}
                />
                <TagsInput
                  label={t('Is one of')}
                  withAsterisk
                  description={t('Such as gold, platinum.')}
                  flex="1 1 200px"
                  splitChars={[',', '，', '、']}
                  isDuplicate={(value, others) => others.includes(value)}
                  onKeyDown={holdEnter}
                  {...field('values')}
                  onChange={(values) =>
                    form.setFieldValue(
                      `access.${index}.values`,
                      values.map((value) => value.trim()),
                    )
                  }
                />
              </>
            )}
            {kind === 'code' && (
              <TextInput
                label={t('Presale code')}
                withAsterisk
                autoComplete="off"
                description={t('Capitals make no difference.')}
                flex="1 1 200px"
                {...field('code')}
              />
            )}
            <TimeField
              label={t('May buy from')}
              description={t('Empty: from the sale’s start.')}
              flex="1 1 230px"
              {...field('startsAt')}
            />
          </FormRow>
        );
      })}
      {access.some(({ kind }) => kind === 'invited') && (
        <Text size="sm">{t('Once this is saved, add the invitations on the sale’s Rules tab.')}</Text>
      )}
      {!isOpenToAll && <Text size="sm">{t('Nobody else can buy.')}</Text>}
      <AddRowButton
        onClick={() => form.insertListItem('access', { ...BLANK_ACCESS, kind: isOpenToAll ? 'claim' : 'everyone' })}
      >
        {t('Add rule')}
      </AddRowButton>
    </Panel>
  );
}

export function GroupRows({ form }: SaleFormProps) {
  const { groups } = form.values;
  if (groups.length === 0) return null;
  const limit = numberOf(form.values.limitPerBuyer);
  const allowed = sum(groups, ({ limitPerBuyer }) => countOrNull(limitPerBuyer) ?? Infinity);
  return (
    <Panel
      title={t('Groups')}
      about={t('A group’s limit counts a buyer’s units of all items in it. The sale’s limit applies too.')}
    >
      {groups.map((_, index) => (
        <FormRow
          key={index}
          name={t('Group {number}', { number: index + 1 })}
          onRemove={() => form.removeListItem('groups', index)}
        >
          <TextInput
            data-rule="groups"
            label={t('Group name')}
            withAsterisk
            flex="2 1 120px"
            {...form.getInputProps(`groups.${index}.id`)}
          />
          <CountField
            label={t('Limit')}
            placeholder={t('No limit')}
            flex="1 1 70px"
            {...form.getInputProps(`groups.${index}.limitPerBuyer`)}
          />
        </FormRow>
      ))}
      {(limit === 1 || limit < allowed) && (
        <FormNote>
          {t('The sale’s limit per buyer is {limit}, across all groups. Raise it if a buyer should get more.', {
            limit,
          })}
        </FormNote>
      )}
      <AddRowButton onClick={() => form.insertListItem('groups', BLANK_GROUP)}>{t('Add group')}</AddRowButton>
    </Panel>
  );
}
