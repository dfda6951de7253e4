import { bodyOf, type ReleasedFormat, type Resource, type Shop } from '../support/index.js';
import { FORMAT_2_LEGACIES } from './format-2-legacies.js';
import { LEGACIES, type Legacies, type Legacy } from './legacies.js';

const LEGACIES_BY_FORMAT: Record<ReleasedFormat, Legacies> = {
  1: LEGACIES,
  2: { ...FORMAT_2_LEGACIES, ...LEGACIES },
};

/** All the legacies of one shop, and how they read under the release. */
export class History {
  private readonly legacies = new Map<string, Legacy>();
  private asItWas!: Record<string, unknown>;

  constructor(
    private readonly shop: Shop,
    private readonly format: ReleasedFormat,
    readonly names = Object.keys(LEGACIES_BY_FORMAT[format]),
  ) {}

  get sales(): Resource[] {
    return [...this.legacies.values()].flatMap(({ sales = [] }) => sales);
  }

  /** Call it while only the release runs. */
  async make(): Promise<void> {
    const make = async (name: string) =>
      this.legacies.set(name, await LEGACIES_BY_FORMAT[this.format][name]!(this.shop));
    await Promise.all(this.names.slice(0, -1).map(make));
    await make(this.names.at(-1)!);
    for (const sale of this.sales) await this.shop.untilPersisted(sale);
    this.asItWas = await this.read();
  }

  /** Replies may have gained fields. Nothing else may differ. */
  async expectAsItWas(): Promise<void> {
    expect(await this.read()).toMatchObject(this.asItWas);
  }

  /** This changes the legacy, so it comes after the last `expectAsItWas`. */
  carryOn(name: string): Promise<void> {
    return this.legacies.get(name)!.carryOn();
  }

  private async read(): Promise<Record<string, unknown>> {
    const reads = [
      ...this.sales.flatMap(pathsOfSale),
      ...[...this.legacies.values()].flatMap(({ reads = [] }) => reads),
    ];
    const replies: Record<string, unknown> = {};
    for (const read of reads) {
      const [client, path] = typeof read === 'string' ? [this.shop.admin, read] : [this.shop.buyer(read[0]), read[1]];
      // The feed's cursor moves on with the events of every other sale.
      const { nextCursor: _, ...body } = await bodyOf(client.get(path));
      // The release's feed had no starts and no lost entries.
      if (path.startsWith('/v1/admin/events')) {
        body.data = body.data.filter(({ type }: Resource) => type !== 'sale.started' && type !== 'entry.lost');
      }
      replies[String(read)] = body;
    }
    return replies;
  }
}

function pathsOfSale({ id }: Resource): string[] {
  return [
    ...['', '/stock', '/entries', '/audit'].map((part) => `/v1/admin/sales/${id}${part}`),
    ...['orders', 'payments', 'events'].map((list) => `/v1/admin/${list}?saleId=${id}`),
  ];
}
