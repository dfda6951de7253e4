import { eventually, until } from './until.js';

it('waits past undefined, null and false, and takes 0 for an answer', async () => {
  const answers = [undefined, null, false, 0];

  expect(await until(() => answers.shift())).toBe(0);
});

it('waits until assertions hold, and shows the last failure if they never do', async () => {
  let tries = 0;
  await eventually(() => expect(++tries).toBe(3));

  expect(tries).toBe(3);
  await expect(eventually(() => expect('sold').toBe('free'), 1)).rejects.toThrow('sold');
});

it('does not let a question pass for assertions', async () => {
  await expect(eventually((() => false) as () => void, 1)).rejects.toThrow('belongs in `until`');
});
