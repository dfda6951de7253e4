import { Modal } from '@mantine/core';
import { type ReactNode, useEffect, useSyncExternalStore } from 'react';
import { useLocation } from 'wouter';
import { t } from '../../shared/text.js';

interface Dialog {
  /** Rises with each dialog, so that no form inherits the state of the one before. */
  number: number;
  isOpen: boolean;
  title?: string;
  content?: ReactNode;
  size?: 'md' | 'xl';
}

let dialog: Dialog = { number: 0, isOpen: false };
const listeners = new Set<() => void>();

function show(next: Dialog): void {
  dialog = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function openDialog(title: string, content: ReactNode, size: Dialog['size'] = 'md'): void {
  show({ number: dialog.number + 1, isOpen: true, title, content, size });
}

export function closeDialog(): void {
  show({ ...dialog, isOpen: false });
}

/** The one dialog of the page. It lives outside the tables, whose rows come and go as they refresh. */
export function DialogHost() {
  const { number, isOpen, title, content, size } = useSyncExternalStore(subscribe, () => dialog);
  const [location] = useLocation();
  useEffect(() => closeDialog, [location]);
  return (
    <Modal
      opened={isOpen}
      onClose={closeDialog}
      title={title}
      size={size}
      closeOnClickOutside={false}
      closeButtonProps={{ 'aria-label': t('Close') }}
      styles={{ title: { fontWeight: 650 } }}
    >
      <div key={number}>{content}</div>
    </Modal>
  );
}
