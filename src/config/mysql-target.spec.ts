import { parseMysqlUrl } from './mysql-target.js';

const read = (query: string) => parseMysqlUrl(`mysql://shop:p%40ss@[::1]/sale?${query}`);

it("reads a URL, and keeps mysql2's other options", () => {
  expect(read('allowPublicKeyRetrieval=true&insecureAuth=false&serverPublicKey=text')).toEqual({
    host: '::1',
    port: 3306,
    username: 'shop',
    password: 'p@ss',
    database: 'sale',
    options: { allowPublicKeyRetrieval: true, insecureAuth: false, serverPublicKey: 'text' },
  });
});

it.each([
  ['ssl=false', undefined],
  ['ssl-mode=DISABLED', undefined],
  ['ssl=true', { verifyIdentity: true }],
  ['ssl={"ca":"text"}', { verifyIdentity: true, ca: 'text' }],
  ['ssl={"verifyIdentity":false}', { verifyIdentity: false }],
  ['ssl=Amazon RDS', { verifyIdentity: true, profile: 'Amazon RDS' }],
  ['ssl-mode=REQUIRED', { rejectUnauthorized: false }],
  ['sslmode=require', { rejectUnauthorized: false }],
  ['ssl=true&ssl-mode=REQUIRED', { verifyIdentity: true }],
  ['sslMode=VERIFY_CA', { rejectUnauthorized: true, verifyIdentity: false }],
  ['ssl_mode=verify_identity', { rejectUnauthorized: true, verifyIdentity: true }],
])('reads %s', (query, tls) => {
  expect(read(query).tls).toEqual(tls);
});

it.each([
  ['useSSL=true', 'unknown option useSSL'],
  ['tls=true', 'unknown option tls'],
  ['sslaccept=strict', 'unknown option sslaccept'],
  ['verifyServerCertificate=true', 'unknown option verifyServerCertificate'],
  ['ssl-mode=PREFERRED', 'must have ssl-mode='],
  ['ssl=yes', 'must have ssl=true'],
  ['ssl={"servername":"db"}', 'a JSON object of'],
  ['ssl=true&ssl-mode=DISABLED', 'both on and off'],
  ['ssl-ca=no-such.pem', 'a readable file as ssl-ca'],
])('refuses %s', (query, cause) => {
  expect(() => read(query)).toThrow(cause);
});
