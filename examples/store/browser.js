const sale = document.querySelector('flash-sale');

sale.getToken = async () => {
  const response = await fetch('/flashsale-token');
  if (response.status === 401) return undefined;
  if (!response.ok) throw new Error(`The store answered ${response.status}`);
  return response.text();
};

sale.addEventListener('flashsale-checkout', ({ detail }) => {
  const form = document.querySelector('#checkout');
  form.elements.flashsaleId.value = detail.id;
  form.submit();
});
