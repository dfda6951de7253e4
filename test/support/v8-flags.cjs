// A test's process ends long before it would gain from giving memory back. Its code cache is made under these too.
exports.V8_FLAGS = ['--initial-old-space-size=256', '--no-memory-reducer', '--single-threaded-gc'];
