import { Injectable } from '@nestjs/common';
import { WrongCodes } from '../abuse/wrong-codes.js';
import { Ledger } from '../ledger/ledger.js';
import type { SaleRecord } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { foldCode } from '../sales/access-codes.js';
import { accessFromMs, type Credentials, isSharedCode } from '../sales/access.js';
import { InvitationLists } from './invitation-lists.js';
import { digestOf, lookupOf, type Person, valuesOfClaim } from './person.js';

const READ_OWNER = saleScript(import.meta.url, 'read-owner');
const ALL_INVITED = { byId: true, byCode: true };

export interface Applicant extends Credentials {
  /** The shop's server needs no access rule, and its claims are checked only if it sends any. */
  byShop?: boolean;
  /** A rehearsal's crowd counts as invited. */
  isSimulated?: boolean;
}

/** What a sale's access rules and `onePer` make of a request. */
export interface Verdict {
  /** From when the buyer may buy. Undefined if they are not eligible. */
  fromMs?: number;
  /** The claim of `onePer` for want of which they are not. */
  lackingClaim?: string;
  /** Only in a sale with `onePer` or a rule for the invited. */
  person?: Person;
}

/** Tells who a buyer is, as far as their claims and their personal code can. */
@Injectable()
export class People {
  constructor(
    private readonly lists: InvitationLists,
    private readonly wrongCodes: WrongCodes,
    private readonly ledger: Ledger,
  ) {}

  /** From memory, which does not know whose a value is. Throws a 429 at a buyer who guesses codes. */
  verdictOf(saleId: string, sale: SaleRecord, shown: Applicant): Verdict {
    if (sale.personKey === null) {
      // Only a closed sale has a rule for the invited and no key. Its list is out of memory, and all hear that it has ended.
      return { fromMs: shown.byShop ? sale.startsAt : accessFromMs(sale, shown, this.wrongCodes, ALL_INVITED) };
    }
    const person: Person = { onePer: sale.onePer.length > 0 ? JSON.stringify(sale.onePer) : '', values: [] };
    const fromMs = shown.byShop ? sale.startsAt : this.admit(saleId, sale, shown, person);
    if (fromMs === undefined) return {};
    for (const name of shown.byShop && !shown.claims ? [] : sale.onePer) {
      const values = valuesOfClaim(shown.claims?.[name]);
      if (!values) return { lackingClaim: name };
      person.values.push(...values.map((value) => digestOf(sale, name, value)));
    }
    return { fromMs, person };
  }

  /** As `verdictOf`, but Redis is asked whose a personal code is. Somebody else's opens nothing, and counts as a wrong one. */
  async checkedVerdictOf(
    saleId: string,
    sale: SaleRecord,
    shown: Applicant,
  ): Promise<Verdict & { codeAccepted: boolean; isCodeUsed: boolean }> {
    const verdict = this.verdictOf(saleId, sale, shown);
    const { person } = verdict;
    const isShared = shown.code !== undefined && isSharedCode(sale, shown.code);
    if (!person?.code) return { ...verdict, codeAccepted: isShared, isCodeUsed: false };
    const [owner] = (await this.ledger.run(saleId, READ_OWNER, [person.code]))?.values ?? [];
    if (!owner || owner === shown.buyerId) return { ...verdict, codeAccepted: true, isCodeUsed: false };
    this.countUsedCode(shown);
    const withoutCode = { onePer: person.onePer, values: person.values };
    return { fromMs: person.withoutCodeMs, person: withoutCode, codeAccepted: false, isCodeUsed: true };
  }

  countUsedCode(shown: Credentials): void {
    this.wrongCodes.count(shown, foldCode(shown.code ?? ''));
  }

  /** Applies the access rules, and notes a personal code in `person`. */
  private admit(saleId: string, sale: SaleRecord, shown: Applicant, person: Person): number | undefined {
    const { buyerId, claims, code } = shown;
    const list = sale.access.some(({ invited }) => invited) ? this.lists.of(saleId, sale) : undefined;
    const byId = shown.isSimulated || list?.has(lookupOf('buyerId', buyerId));
    const invitationId = code && !isSharedCode(sale, code) ? list?.get(lookupOf('code', code)) : undefined;
    if (code && invitationId !== undefined) {
      person.code = digestOf(sale, '', foldCode(code));
      person.invitationId = String(invitationId);
      person.withoutCodeMs = accessFromMs(sale, { buyerId, claims }, this.wrongCodes, { byId });
    }
    return accessFromMs(sale, shown, this.wrongCodes, { byId, byCode: invitationId !== undefined });
  }
}
