// Loaded into a process. On SIGUSR2, V8 prints what it decides while it collects some objects that all survive.
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');

process.on('SIGUSR2', () => {
  setFlagsFromString('--expose-gc --trace-gc-verbose --trace-pretenuring-statistics');
  const survivors = Array.from({ length: 5000 }, () => ({ list: [] }));
  runInNewContext('gc')();
  process.exit(survivors.length > 0 ? 0 : 1);
});
