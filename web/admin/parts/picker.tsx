import { Combobox, Pill, TextInput, useCombobox } from '@mantine/core';
import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import { t } from '../../shared/text.js';
import type { Controlled } from './fields.js';

const SHOWN_OPTIONS = 50;

interface Choices {
  options: string[];
  /** Other names by which an option is found. */
  aliasesOf?: (option: string) => string[];
  /** Said of a text that finds nothing. */
  nothingFound?: string;
}

export function folded(text: string): string {
  return text.normalize('NFKC').toLowerCase().replaceAll('_', ' ').trim();
}

/** What a text finds, best first, and the option that it surely means, if there is one. */
function search(typed: string, { options, aliasesOf }: Choices): { found: string[]; meant?: string } {
  const wanted = folded(typed);
  const namesOf = (option: string) => [option, ...(aliasesOf?.(option) ?? [])].map(folded);
  const similar = options.filter((option) => namesOf(option).some((name) => name.includes(wanted)));
  const same = options.includes(typed) ? [typed] : similar.filter((option) => namesOf(option).includes(wanted));
  const best = same.length > 0 ? same : similar;
  return { found: [...new Set([...same, ...similar])], meant: best.length === 1 ? best[0] : undefined };
}

/**
 * Enter picks, and never sends the form. Leaving the field picks too, if the text can mean only one option.
 * Any other text stays, and stops the form. With `isFree` it is the value itself, which may be empty, and the form judges it.
 */
export function Picker(props: Controlled<string> & Choices & { isFree?: boolean }) {
  const { value = '', onChange, options, aliasesOf, nothingFound, isFree, error, ...input } = props;
  const [typed, setTyped] = useState<string>();
  const combobox = useCombobox({ onDropdownClose: () => combobox.resetSelectedOption() });
  const isBlank = !typed?.trim();
  const { found, meant } =
    typed && !isBlank ? search(typed, { options, aliasesOf }) : { found: options, meant: undefined };
  const refusal = isBlank || isFree ? undefined : (found.length === 0 && nothingFound) || t('Choose one from the list');
  const ref = useRef<HTMLInputElement>(null);
  useEffect(() => ref.current?.setCustomValidity(refusal ?? ''), [refusal]);
  useEffect(() => {
    if (isBlank) combobox.resetSelectedOption();
    else combobox.selectFirstOption();
  }, [typed]);

  const pick = (option: string | undefined) => {
    setTyped(undefined);
    combobox.closeDropdown();
    if (option !== undefined) onChange(option);
  };
  const settle = () => {
    if (isBlank || isFree || meant !== undefined) pick(meant);
    else combobox.closeDropdown();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
    event.preventDefault();
    // The list itself takes Enter while one of its options is marked.
    if (!combobox.dropdownOpened || found.length === 0 || combobox.getSelectedOptionIndex() === -1) settle();
  };
  return (
    <Combobox store={combobox} onOptionSubmit={pick} size={input.size} keepMounted={false}>
      <Combobox.Target ref={ref} withExpandedAttribute>
        <TextInput
          {...input}
          value={isFree ? value : (typed ?? value)}
          error={(!combobox.dropdownOpened && refusal) || error}
          rightSection={<Combobox.Chevron size={input.size} />}
          rightSectionPointerEvents="none"
          onChange={(event) => {
            setTyped(event.target.value);
            if (isFree) onChange(event.target.value);
            combobox.openDropdown();
          }}
          onClick={() => combobox.openDropdown()}
          onFocus={(event) => event.target.select()}
          onBlur={settle}
          onKeyDown={onKeyDown}
        />
      </Combobox.Target>
      <Combobox.Dropdown>
        <Combobox.Options mah={220} style={{ overflowY: 'auto' }}>
          {found.slice(0, SHOWN_OPTIONS).map((option) => (
            <Combobox.Option key={option} value={option}>
              {option}
            </Combobox.Option>
          ))}
          {found.length === 0 && <Combobox.Empty>{nothingFound ?? t('Nothing matches')}</Combobox.Empty>}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}

export function MultiPicker({ value = [], onChange, ...picker }: Controlled<string[]> & Choices) {
  const pills = value.length > 0 && (
    <Pill.Group mb={5}>
      {value.map((chosen) => (
        <Pill
          key={chosen}
          withRemoveButton
          removeButtonProps={{ 'aria-label': `${t('Remove')}: ${chosen}`, 'aria-hidden': false, tabIndex: 0 }}
          onRemove={() => onChange(value.filter((other) => other !== chosen))}
        >
          {chosen}
        </Pill>
      ))}
    </Pill.Group>
  );
  return (
    <Picker
      {...picker}
      onChange={(option) => onChange([...new Set([...value, option])])}
      inputContainer={(input) => (
        <>
          {input}
          {pills}
        </>
      )}
    />
  );
}
