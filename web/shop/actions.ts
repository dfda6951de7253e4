import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import type { Location, Sale } from '../../src/client/index.js';
import { queries } from '../shared/mount.js';
import { serviceText, t, type Text } from '../shared/text.js';
import { Refused } from './guest.js';

const REFUSALS: Record<string, Text | undefined> = {
  sold_out: 'Someone was quicker: this is sold out.',
  limit_reached: 'You have reached the limit for this sale.',
  not_started: 'It is too early to buy this.',
  paused: 'The sale is paused.',
  ended: 'The sale has ended.',
  banned: 'The shop does not let you buy.',
  not_eligible: 'This sale is only for members, or for holders of a code.',
  outside_region: 'This sale needs a location within its regions.',
  rate_limited: 'Too many tries. Wait a moment.',
  unavailable: 'The service did not answer',
};

export function messageOf(error: Error): string {
  const text = REFUSALS[error instanceof Refused ? error.code : 'unavailable'];
  return text ? t(text) : serviceText(error.message);
}

/** Something that a button does. A refusal is told in the buyer's words, and the page is read again. */
export function useBuyerAction<T>(run: () => Promise<T>): { loading: boolean; onClick: () => void } {
  const action = useMutation({
    mutationFn: run,
    onError: (error) => void notifications.show({ color: 'red', message: messageOf(error), withCloseButton: false }),
    onSettled: () => queries.invalidateQueries(),
  });
  return { loading: action.isPending, onClick: () => action.mutate() };
}

/** Asked of the browser only for a sale with regions. Without it the service refuses, and says why. */
export async function locationFor({ regionIds }: Sale): Promise<Location | undefined> {
  if (regionIds.length === 0) return undefined;
  return new Promise((resolve) =>
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => resolve({ lat: coords.latitude, lng: coords.longitude }),
      () => resolve(undefined),
      { timeout: 10_000, maximumAge: 60_000 },
    ),
  );
}
