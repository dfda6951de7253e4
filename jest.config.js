import { availableParallelism } from 'node:os';

// Tests run as CommonJS, so swc also converts these ESM-only packages.
const ESM_ONLY = [
  '@nestjs',
  'path-to-regexp',
  'content-disposition',
  'cookie',
  'jose',
  'file-type',
  'flatbush',
  'flatqueue',
  'point-in-polygon-hao',
  'robust-predicates',
  'p-limit',
  'yocto-queue',
  'get-port',
  'numfmt',
];

// In jest's sandbox each use of a global is slow, unless it is handed to the module.
const HOT_GLOBALS = ['Array', 'BigInt', 'JSON', 'Math', 'Number', 'Object', 'String'];

const common = {
  testRegex: '\\.spec\\.ts$',
  transform: { '\\.ts$': '@swc/jest', '\\.m?js$': ['@swc/jest', { swcrc: false, jsc: { target: 'es2023' } }] },
  transformIgnorePatterns: [`/node_modules/(?!(.*/node_modules/)?(${ESM_ONLY.join('|')})/)`, '/test/support/.*\\.js$'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  setupFiles: ['reflect-metadata'],
};

export default {
  // Redis and MySQL start only when the run holds a test from `test`.
  projects: [
    { ...common, displayName: 'unit', roots: ['src'], sandboxInjectedGlobals: HOT_GLOBALS },
    {
      ...common,
      displayName: 'e2e',
      roots: ['test'],
      globalSetup: './test/support/global-setup.js',
      globalTeardown: './test/support/global-teardown.js',
      setupFiles: [...common.setupFiles, './test/support/load-once.js'],
      testEnvironment: './test/support/environment.js',
    },
  ],
  reporters: ['default', './test/support/reporter.js'],
  testSequencer: './test/support/sequencer.js',
  // End-to-end tests often wait, so there are more workers than cores.
  maxWorkers: Math.min(availableParallelism() * 2, 4),
  maxConcurrency: 16,
  testTimeout: 120_000,
};
