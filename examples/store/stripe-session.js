// For a store that has no payment handler, and lets Stripe notify flashsale. The example store does not need it.

/** What to pass to `stripe.checkout.sessions.create`, from the reply of `startCheckout`. */
export function stripeSession(won, successUrl) {
  return {
    mode: 'payment',
    metadata: { flashsale_order_id: won.id },
    line_items: won.lines.map(({ title, quantity, unitPrice }) => ({
      quantity,
      price_data: { currency: won.currency.toLowerCase(), unit_amount: unitPrice, product_data: { name: title } },
    })),
    success_url: successUrl,
  };
}
