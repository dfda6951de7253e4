import { attemptView } from './delivery-errors.js';

it.each([
  [204, null, null],
  [null, null, null],
  [500, 'answered 500', 'status'],
  [null, 'no answer within 10 s', 'timeout'],
  [null, 'closed with no answer', 'closed'],
  [null, 'the address is private, and WEBHOOK_ALLOW_PRIVATE is not set', 'private_address'],
  [null, 'self-signed certificate', 'network'],
])('gives a delivery that was stored with %s and %j the code %s', (responseStatus, error, errorCode) => {
  expect(attemptView({ responseStatus, error })).toEqual({ responseStatus, error, errorCode });
});
