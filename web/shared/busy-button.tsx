import { Button, type ButtonProps, type ElementProps } from '@mantine/core';
import type { ComponentProps } from 'react';

/** The library disables a button while it is `loading`, which drops the keyboard's focus. This one ignores presses instead. */
export function BusyButton(props: ButtonProps & ElementProps<'button', keyof ButtonProps>) {
  const { loading, disabled } = props;
  const renderRoot = (root: ComponentProps<'button'>) => (
    <button
      {...root}
      disabled={disabled}
      aria-disabled={loading || undefined}
      onClick={loading ? (event) => event.preventDefault() : root.onClick}
    />
  );
  return <Button {...props} renderRoot={renderRoot} />;
}
