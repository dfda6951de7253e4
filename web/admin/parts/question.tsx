import { Button, Group, Modal, Text } from '@mantine/core';
import { useEffect, useSyncExternalStore } from 'react';
import { createStore } from '../../shared/store.js';
import { t } from '../../shared/text.js';

export interface Question {
  title: string;
  consequence: string;
  /** The button that goes ahead. */
  yes: string;
}

const asked = createStore<(Question & { answer: (isYes: boolean) => void }) | undefined>(undefined);

/** Asks above whatever is open, so that a form is still there after a no. */
export function ask(question: Question): Promise<boolean> {
  return new Promise<boolean>((answer) => asked.set({ ...question, answer })).finally(() => asked.set(undefined));
}

export function useQuestion() {
  return useSyncExternalStore(asked.subscribe, asked.get);
}

export function QuestionHost() {
  const question = useQuestion();
  // Whoever signs in next must not be asked it.
  useEffect(() => () => asked.get()?.answer(false), []);
  return (
    <Modal
      opened={Boolean(question)}
      onClose={() => question?.answer(false)}
      title={question?.title}
      zIndex={250}
      withCloseButton={false}
      transitionProps={{ exitDuration: 0 }}
    >
      <Text size="sm">{question?.consequence}</Text>
      <Group justify="end" gap="xs" mt="md">
        <Button data-autofocus variant="default" onClick={() => question?.answer(false)}>
          {t('Keep editing')}
        </Button>
        <Button color="red" onClick={() => question?.answer(true)}>
          {question?.yes}
        </Button>
      </Group>
    </Modal>
  );
}
