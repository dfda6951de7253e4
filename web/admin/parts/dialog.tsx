import { Modal } from '@mantine/core';
import { type ReactNode, useEffect, useSyncExternalStore } from 'react';
import { useLocation } from 'wouter';
import { createStore } from '../../shared/store.js';
import { t } from '../../shared/text.js';
import { useQuestion } from './question.js';
import { askToLeave } from './unsaved-work.js';

interface Dialog {
  /** Rises with each dialog, so that no form inherits the state of the one before. */
  number: number;
  isOpen: boolean;
  title?: string;
  content?: ReactNode;
  size?: 'md' | 'xl';
}

const dialog = createStore<Dialog>({ number: 0, isOpen: false });

export function openDialog(title: string, content: ReactNode, size: Dialog['size'] = 'md'): void {
  dialog.set({ number: dialog.get().number + 1, isOpen: true, title, content, size });
}

export function closeDialog(): void {
  dialog.set({ ...dialog.get(), isOpen: false });
}

/** Closes it at the operator's wish, which may lose what they entered. */
export function dismissDialog(): void {
  askToLeave(closeDialog);
}

/** The one dialog of the page. It lives outside the tables, whose rows come and go as they refresh. */
export function DialogHost() {
  const { number, isOpen, title, content, size } = useSyncExternalStore(dialog.subscribe, dialog.get);
  const question = useQuestion();
  const [location] = useLocation();
  useEffect(() => closeDialog, [location]);
  return (
    <Modal
      opened={isOpen}
      // A turn later, or the Escape that raises the question would also answer it.
      onClose={() => setTimeout(dismissDialog)}
      closeOnEscape={!question}
      title={title}
      size={size}
      closeOnClickOutside={false}
      closeButtonProps={{ 'aria-label': t('Close') }}
    >
      <div key={number}>{content}</div>
    </Modal>
  );
}
