import { Button, type ButtonProps, Group, Stack, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { Icon } from '@tabler/icons-react';
import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { type FormEvent, type ReactNode, useEffect, useRef } from 'react';
import { BusyButton } from '../../shared/busy-button.js';
import { queries } from '../../shared/mount.js';
import { t } from '../../shared/text.js';
import { isReplay, Refusal } from '../api/requests.js';
import { type Role, useMay } from '../api/session.js';
import { closeDialog, dismissDialog, openDialog } from './dialog.js';
import { ask, type Question } from './question.js';
import { Failure } from './states.js';
import { forgetUnsavedWork, useUnsavedWork } from './unsaved-work.js';

interface Action<Result> {
  run: () => Promise<Result>;
  /** Tells the operator that it worked, unless `run` gives a reply with which the service changed nothing. */
  done?: string | ((result: Result) => string);
  onDone?: (result: Result) => void;
}

const UNKNOWN_OUTCOMES = new Set(['unreachable', 'unavailable', 'internal']);

/** Whatever is on the page is read again afterwards. After a failure too, since its outcome may be unknown. */
function useAction<Result>(
  { run, done, onDone }: Action<Result>,
  onError?: (error: Error) => void,
): UseMutationResult<Result, Error, void> {
  // After such a try, a repeat that changes nothing confirms the operator's own change.
  const mayHaveWorked = useRef(false);
  return useMutation({
    mutationFn: run,
    onError(error) {
      mayHaveWorked.current ||= !(error instanceof Refusal) || UNKNOWN_OUTCOMES.has(error.code);
      onError?.(error);
    },
    onSuccess(result) {
      const isUnchanged = isReplay(result) && !mayHaveWorked.current;
      const told = typeof done === 'function' ? done(result) : done;
      const message = isUnchanged ? t('Nothing changed: it was so already.') : told;
      if (message) notifications.show({ color: isUnchanged ? 'gray' : 'green', message, withCloseButton: false });
      mayHaveWorked.current = false;
      forgetUnsavedWork();
      onDone?.(result);
    },
    // A turn later, when a page that the action has left is no longer there to ask for what it deleted.
    onSettled: () =>
      void setTimeout(() => {
        queries.removeQueries({ type: 'inactive' });
        void queries.invalidateQueries();
      }),
  });
}

export interface RoleButtonProps extends ButtonProps {
  /** The button is left out for a role below this one. */
  needs?: Role;
  icon?: Icon;
  onClick: () => void;
}

export function RoleButton({ needs = 'viewer', icon: Symbol, ...button }: RoleButtonProps) {
  return useMay(needs) && <BusyButton variant="default" leftSection={Symbol && <Symbol size={16} />} {...button} />;
}

/** The look of a button in a table's row. */
export const IN_ROW = { variant: 'subtle', size: 'compact-sm' } satisfies ButtonProps;

/** Acts at once, with no question. */
export function ActionButton<Result>({
  run,
  done,
  onDone,
  ...button
}: Action<Result> & Omit<RoleButtonProps, 'onClick'>) {
  const action = useAction({ run, done, onDone }, (error) =>
    openDialog(t('That did not work'), <Failure error={error} />),
  );
  return <RoleButton {...button} loading={action.isPending} onClick={() => action.mutate()} />;
}

interface ActionFormProps<Result> extends Action<Result> {
  submit: string;
  /** Checked before anything is sent. */
  form?: { validate(): { hasErrors: boolean }; isDirty(): boolean };
  /** Asked before sending, when what was entered cannot be undone. It may have to look something up first. */
  question?: () => Question | undefined | Promise<Question | undefined>;
  isDangerous?: boolean;
  isDisabled?: boolean;
  onCancel?: () => void;
  children: ReactNode;
}

/** A form, in a dialog or on a page, that sends one request and shows a refusal beside what was typed. */
export function ActionForm<Result>(props: ActionFormProps<Result>) {
  const { run, done, onDone = closeDialog, submit, form, isDangerous, isDisabled, onCancel = dismissDialog } = props;
  const action = useAction({ run, done, onDone });
  useUnsavedWork(form?.isDirty() ?? false);
  const lookUp = useMutation({ mutationFn: async () => props.question?.() });
  const send = async (question?: Question) => {
    if (!question || (await ask(question))) action.mutate();
  };
  const isBusy = lookUp.isPending || action.isPending;
  const error = lookUp.error ?? action.error;
  const buttons = useRef<HTMLDivElement>(null);
  // The refusal stands above them, which is out of sight when Enter is pressed in a long form.
  useEffect(() => {
    if (error) buttons.current?.scrollIntoView({ block: 'nearest' });
  }, [error]);
  const onSubmit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const element = event.currentTarget;
    if (form?.validate().hasErrors)
      setTimeout(() => element.querySelector<HTMLElement>('[aria-invalid=true]')?.focus());
    else if (element.reportValidity() && !isBusy)
      lookUp.mutate(undefined, { onSuccess: (question) => void send(question) });
  };
  return (
    <Stack renderRoot={(root) => <form {...root} noValidate onSubmit={onSubmit} />}>
      {props.children}
      {error && <Failure error={error} />}
      <Group ref={buttons} justify="end" gap="xs">
        <Button variant="default" onClick={onCancel}>
          {t('Back')}
        </Button>
        <BusyButton type="submit" color={isDangerous ? 'red' : undefined} loading={isBusy} disabled={isDisabled}>
          {submit}
        </BusyButton>
      </Group>
    </Stack>
  );
}

/** Asks before an action that cannot be undone. */
export function confirm<Result>(
  question: string,
  consequence: string,
  action: Action<Result> & { submit: string },
): void {
  openDialog(
    question,
    <ActionForm isDangerous {...action}>
      <Text size="sm">{consequence}</Text>
    </ActionForm>,
  );
}
