import ipaddr from 'ipaddr.js';

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

/** Whether an IP address is on the public internet. One that wraps an IPv4 address is judged as that. */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.parse(text);
  if (address instanceof ipaddr.IPv4) return address.range() === 'unicast';
  if (address.isIPv4MappedAddress() || address.match(NAT64)) {
    return isPublicAddress(address.toByteArray().slice(-4).join('.'));
  }
  return address.match(GLOBAL_IPV6) && address.range() === 'unicast';
}

/** Whether the URL alone shows its host to be private. Any other name is judged when it is resolved for a connection. */
export function hasPrivateHost({ hostname }: URL): boolean {
  const host = hostname.replace(/^\[|\]$/g, '');
  return ipaddr.isValid(host) ? !isPublicAddress(host) : /(^|\.)localhost\.?$/.test(host);
}
