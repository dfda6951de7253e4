import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export interface Certificate {
  cert: string;
  key: string;
}

/** The paths of a new certificate for `names`, such as `DNS:localhost,IP:127.0.0.1`. It is its own authority. */
export function makeCertificate(dir: string, title: string, names: string): Certificate {
  const [cert, key] = [join(dir, `${title}.crt`), join(dir, `${title}.key`)];
  const kind = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');
  const subject = ['-subj', `/CN=${title}`, '-addext', `subjectAltName=${names}`];
  execFileSync('openssl', [...kind, ...subject, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { cert, key };
}
