import { lookup } from 'node:dns';
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import type { ClusterNode, ClusterOptions, RedisOptions } from 'ioredis';
import type { HostAndPort } from '../config/redis-target.js';

/**
 * ioredis sends no SNI, and checks a certificate against whatever address it was told of. Here each server is asked for
 * by name, and its certificate must name either that server or a host of `REDIS_URL`.
 */
export class RedisTls {
  private readonly hosts: Set<string>;
  private readonly names: string[];

  constructor(private readonly seeds: HostAndPort[]) {
    this.hosts = new Set(seeds.map(({ host }) => host));
    this.names = [...this.hosts].filter((host) => !isIP(host));
  }

  optionsFor(host: string): ConnectionOptions {
    return {
      servername: isIP(host) ? this.names[0] : host,
      checkServerIdentity: (_servername, certificate) => {
        const faults = [host, ...this.hosts].map((name) => checkServerIdentity(name, certificate));
        return faults.includes(undefined) ? undefined : faults[0];
      },
    };
  }

  get clusterSeeds(): ClusterNode[] {
    return this.seeds.map((seed) => ({ ...seed, tls: this.optionsFor(seed.host) }));
  }

  get clusterOptions(): ClusterOptions {
    return {
      natMap: (address) => this.nodeAt(address),
      // A certificate may also name only the address that a host of the URL has.
      dnsLookup: (name, done) =>
        lookup(name, (error, address) => {
          if (!error) this.hosts.add(address);
          done(error, address);
        }),
    };
  }

  get sentinelOptions(): RedisOptions {
    return {
      enableTLSForSentinelMode: true,
      // The primary's options come with its address.
      tls: {},
      natMap: (address) => {
        const { tls, ...node } = this.nodeAt(address);
        return { ...node, ...tls };
      },
      // All Sentinels share these, so one can be asked for by name only if the URL names no other.
      sentinelTLS: this.hosts.size === 1 && this.names[0] ? this.optionsFor(this.names[0]) : {},
    };
  }

  private nodeAt(address: string): HostAndPort & { tls: ConnectionOptions } {
    const colon = address.lastIndexOf(':');
    const host = address.slice(0, colon);
    return { host, port: Number(address.slice(colon + 1)), tls: this.optionsFor(host) };
  }
}
