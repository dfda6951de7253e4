// The real libraries, loaded once by each worker and not again for each file. They hold nothing of a test's.
for (const name of ['ajv', 'iconv-lite', 'ioredis', 'mysql2', 'mysql2/promise', 'playwright-core']) {
  jest.doMock(name, () => globalThis.requireOutside(name));
}
