import { useEffect } from 'react';
import { t } from '../../shared/text.js';
import { ask } from './question.js';

/** Where a form holds something that has not been sent. One form is open at a time. */
let unsavedAt: URL | undefined;

export function forgetUnsavedWork(): void {
  unsavedAt = undefined;
}

export function useUnsavedWork(isUnsaved: boolean): void {
  useEffect(() => {
    if (!isUnsaved) return undefined;
    unsavedAt = new URL(location.href);
    return forgetUnsavedWork;
  }, [isUnsaved]);
}

/** Leaves at once if that loses nothing, and otherwise asks. */
export function askToLeave(leave: () => void): void {
  if (!unsavedAt) return leave();
  const question = { title: t('Leave without saving?'), consequence: t('What you entered is lost.'), yes: t('Leave') };
  void ask(question).then((isYes) => {
    if (!isYes) return;
    forgetUnsavedWork();
    leave();
  });
}

addEventListener('beforeunload', (event) => {
  if (unsavedAt) event.preventDefault();
});

// The browser's Back cannot be cancelled. So the form's address is put back before the router, which listens later, sees the other.
addEventListener('popstate', (event) => {
  if (!unsavedAt || unsavedAt.pathname === location.pathname) return;
  event.stopImmediatePropagation();
  history.pushState(null, '', unsavedAt);
  askToLeave(() => history.back());
});
