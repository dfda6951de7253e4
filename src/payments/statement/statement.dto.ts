import { IntersectionType } from '@nestjs/swagger';
import { PageQuery } from '../../http/paging.js';
import { ChoiceField, NameField, SlugField, TimeField } from '../../http/validation/fields.js';
import { MAX_PROVIDER_LENGTH } from '../settlement.js';

export class StatementFilters {
  @SlugField({ optional: true })
  saleId?: string;

  @NameField(MAX_PROVIDER_LENGTH, { optional: true, description: 'In any case.' })
  provider?: string;

  @TimeField({ optional: true, description: 'Stored at or after this time.' })
  from?: string;

  @TimeField({ optional: true, description: 'Stored before this time.' })
  to?: string;

  @ChoiceField(['true', 'false'], {
    optional: true,
    description: 'If true, tests alone. Without it and without `saleId`, tests are left out.',
  })
  test?: string;
}

export class StatementQuery extends IntersectionType(PageQuery, StatementFilters) {}
