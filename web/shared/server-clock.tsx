import { useForceUpdate, useInterval } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Duration } from 'luxon';
import { t } from './text.js';

const RESYNC_MS = 300_000;
const TICK_MS = 250;

/** The server's time less the monotonic clock, which a wrong clock on this device cannot move. */
async function measureOffsetMs(): Promise<number> {
  const askedMs = performance.now();
  const { now } = (await (await fetch('/v1/time')).json()) as { now: string };
  return Date.parse(now) - (askedMs + performance.now()) / 2;
}

function useOffsetMs(): number | undefined {
  return useQuery({
    queryKey: ['clock'],
    queryFn: measureOffsetMs,
    staleTime: RESYNC_MS,
    refetchInterval: RESYNC_MS,
    // The monotonic clock may stand still while a laptop sleeps.
    refetchOnWindowFocus: 'always',
  }).data;
}

/** Gives the server's time, or this device's until that is known. */
export function useServerNow(): () => number {
  const offsetMs = useOffsetMs();
  return () => (offsetMs === undefined ? Date.now() : performance.now() + offsetMs);
}

/** Time left until `to`, on the server's clock. */
export function Countdown({ to }: { to: string }) {
  const offsetMs = useOffsetMs();
  useInterval(useForceUpdate(), TICK_MS, { autoInvoke: true });
  if (offsetMs === undefined) return '…';

  const seconds = Math.max(0, Math.ceil((Date.parse(to) - performance.now() - offsetMs) / 1000));
  const days = Math.floor(seconds / 86_400);
  const time = Duration.fromObject({ seconds: seconds % 86_400 }).toFormat('hh:mm:ss');
  return <span role="timer">{days > 0 ? t('{days}d {time}', { days, time }) : time}</span>;
}
