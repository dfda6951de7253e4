/** The `paymentGraceSeconds` of a sale that sets none. `sale.lua` has the same rule. */
export function defaultPaymentGraceSeconds(paymentWindowSeconds: number): number {
  return Math.min(Math.floor(paymentWindowSeconds / 10), 30);
}
