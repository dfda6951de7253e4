import { jest } from '@jest/globals';
import { UNKNOWN_ADMIN } from '../caller.js';
import { Problem } from './problem.js';
import { RefusalLog } from './refusal-log.js';

afterEach(() => jest.useRealTimers());

it('warns of a run of 401s once a minute for each reason, and not of a stray one', () => {
  jest.useFakeTimers();
  const warned: string[] = [];
  const log = new RefusalLog({ warn: (_message: string, { reason }: any) => warned.push(reason) } as any);
  const refuse = (problem: Problem) => log.note(problem, { routeOptions: {} } as any);
  const [issuer, expired] = ['issuer', 'expired'].map((reason) => new Problem('unauthorized', 'No.', { reason }));

  for (let second = 0; second < 150; second++) {
    for (let n = 0; n < 10; n++) refuse(issuer!);
    if (second % 20 === 0) refuse(expired!);
    if (second >= 140) refuse(UNKNOWN_ADMIN);
    jest.advanceTimersByTime(1000);
  }

  expect(warned).toEqual(['issuer', 'issuer', 'issuer', 'admin_token']);
});
