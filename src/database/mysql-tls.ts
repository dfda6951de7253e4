import { connect, isIP } from 'node:net';
import mysql from 'mysql2';
import type { MysqlTarget } from '../config/mysql-target.js';

const { ConnectionConfig } = mysql as unknown as { ConnectionConfig: { getSSLProfile(name: string): object } };

/** mysql2's options for the TLS that the URL asks for. */
export function tlsOptions({ tls, host, port }: MysqlTarget): object {
  if (!tls) return {};
  const { profile, ...stated } = tls;
  const ssl = { ...(profile && ConnectionConfig.getSSLProfile(profile)), ...stated };
  if (!ssl.verifyIdentity || !isIP(host)) return { ssl };
  // mysql2 does not tell Node an address, which then checks the certificate against the socket's `_host`, or `localhost`.
  const stream = (): object => Object.assign(connect({ host, port, noDelay: true, keepAlive: true }), { _host: host });
  return { ssl, stream };
}

/** What to change, if the error is a fault of TLS that no waiting will cure. */
export function tlsRemedy({ message, code }: NodeJS.ErrnoException): string | undefined {
  if (code === 'HANDSHAKE_NO_SSL_SUPPORT') return 'Turn TLS on in MySQL, or take the ssl options out of DATABASE_URL';
  if (code !== 'HANDSHAKE_SSL_ERROR' || !message.includes('certificate')) return undefined;
  return message.includes('does not match')
    ? 'Use the host that the certificate names, or set ssl-mode=VERIFY_CA to take any host'
    : 'Renew the certificate, name its authority with ssl-ca=<file>, or set only ssl-mode=REQUIRED to leave it unchecked';
}
