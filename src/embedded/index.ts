export { attachEmbedded, type Attachment, type Embedded, startEmbedded } from './embedded.js';
export { startMysql } from './mysql-server.js';
export { findPrograms } from './programs.js';
export type { ProgramName, Say } from './program-catalog.js';
export { startRedis } from './redis-server.js';
export { readStoredEnvironment } from './secrets.js';
export type { Server, ServerOptions } from './server.js';
