const { generateKeyPairSync } = require('node:crypto');

// They are slow to make, and a shared shop must have the same as its tests, so global-setup.js makes them once.
exports.makeProviderKeys = () =>
  [0, 1, 2].map(() =>
    generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs8', format: 'pem' }),
  );
