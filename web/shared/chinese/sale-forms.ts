export const SALE_FORMS = {
  Variant: '规格',
};
