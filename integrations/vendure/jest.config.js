import service from '../../jest.config.js';

// The service's own harness starts Redis, MySQL and flashsale. Vendure runs in processes of its own.
export default {
  ...service.projects.find(({ displayName }) => displayName === 'e2e'),
  displayName: 'vendure',
  rootDir: '../..',
  roots: ['integrations/vendure/test'],
  maxWorkers: 1,
  testTimeout: process.env.VENDURE_FULL ? 600_000 : 180_000,
  verbose: true,
};
