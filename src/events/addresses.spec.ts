import { hasPrivateHost, isPublicAddress } from './addresses.js';

describe('isPublicAddress', () => {
  it.each([
    ['loopback', ['127.0.0.1', '127.255.0.9', '::1']],
    ['private', ['10.0.0.1', '172.16.0.0', '172.31.255.255', '192.168.1.1', 'fc00::1', 'fd12::254', 'fec0::1']],
    ['link-local', ['169.254.0.1', '169.254.255.254', 'fe80::1', 'fe80::1%eth0']],
    ['shared with a carrier or a cloud', ['100.64.0.1', '100.127.255.255', '192.0.0.8', '198.18.0.1']],
    ['unspecified', ['0.0.0.0', '0.1.2.3', '::']],
    ['multicast or reserved', ['224.0.0.1', '255.255.255.255', '240.0.0.1', 'ff02::1', '2001:db8::1']],
    [
      'private within IPv6',
      ['::ffff:127.0.0.1', '::ffff:a00:1', '::7f00:1', '64:ff9b::a00:1', '2002:7f00:1::', '2001::1'],
    ],
    ['no address', ['', 'shop.example', '1.2.3.4.5']],
  ])('refuses what is %s', (_kind, addresses) => {
    expect(addresses.filter(isPublicAddress)).toEqual([]);
  });

  it('allows public addresses, also next to the private ranges and within IPv6', () => {
    const addresses = [
      '11.0.0.0',
      '172.15.255.255',
      '172.32.0.0',
      '100.128.0.0',
      '2a00::1',
      '::ffff:11.0.0.1',
      '64:ff9b::b00:1',
    ];
    expect(addresses.filter(isPublicAddress)).toEqual(addresses);
  });
});

describe('hasPrivateHost', () => {
  it.each([
    '127.1',
    '2130706433',
    '0x7f.1',
    '0177.0.0.1',
    '１２７.0.0.1',
    '[::1]',
    '[::ffff:10.0.0.1]',
    'LOCALHOST.',
    'a.localhost',
  ])('sees through %s', (host) => expect(hasPrivateHost(new URL(`http://${host}/`))).toBe(true));

  it.each(['shop.example', 'localhost.example', '11.0.0.1'])('leaves %s to the connection', (host) => {
    expect(hasPrivateHost(new URL(`https://${host}/`))).toBe(false);
  });
});
