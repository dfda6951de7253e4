import { Type } from 'class-transformer';
import {
  ArrayMaxSize,
  IsDefined,
  IsInt,
  IsOptional,
  IsString,
  Min,
  Validate,
  ValidateIf,
  ValidateNested,
  ValidatePromise,
  ValidatorConstraint,
} from 'class-validator';
import fc from 'fast-check';
import { compileCheck, compileValidator } from './compiled-validation.js';
import { IgnoredField, IntegerField, ListField, MetadataField, NameField, ObjectField } from './fields.js';
import { errorsOf, validated } from './validation.js';

class Part {
  @IntegerField(1, 9) size!: number;
  @MetadataField() metadata?: object;
}

class Kit {
  @NameField(5) name!: string;
  @ListField(Part, 1, 3) parts!: Part[];
  @ObjectField(Part, { optional: true, nullable: true }) spare?: Part;
  @IgnoredField() status?: unknown;
}

class Box {
  @Min(1) @IsInt() size!: number;
}

class Parcel {
  @IsDefined() label!: unknown;
  @IsOptional() @IsString({ each: true }) tags?: string[];
  @ValidateNested() @Type(() => Box) box?: Box;

  @ValidateIf(({ label }: Parcel) => label !== 'loose')
  @ValidateNested({ each: true })
  @ArrayMaxSize(2)
  @Type(() => Box)
  boxes?: Box[];
}

class Tree {
  @ValidateNested() @Type(() => Tree) branch?: Tree;
}

const kit = { name: 'kit', parts: [{ size: 1 }] };
const parcel = { label: 0, tags: ['a', 'b'], box: { size: 1 }, boxes: [{ size: 2 }] };
const said = (...input: Parameters<typeof errorsOf>) =>
  errorsOf(...input).map(({ field, message }) => `${field} ${message}`);

describe('validated', () => {
  it('returns good input as it came', () => {
    expect(validated(Kit, kit)).toBe(kit);
    expect(validated(Parcel, parcel)).toBe(parcel);
  });

  it.each([
    [{ label: null }, 'label should not be null or undefined'],
    [{ tags: ['a', 1] }, 'tags each value in tags must be a string'],
    [{ box: 'junk' }, 'box nested property box must be either object or array'],
    [{ box: { size: 0 } }, 'box.size must not be less than 1'],
    [{ boxes: [{ size: 1 }, { size: 'x' }] }, 'boxes[1].size must be an integer number'],
    [{ boxes: [{ size: 1, more: 1 }] }, 'boxes[0].more is not known to this route'],
  ])("holds %j against class-validator's own decorators", (change, error) => {
    expect(said(Parcel, { ...parcel, ...change })).toEqual([error]);
  });

  it("lists an object's own errors, then nested ones, then unknown fields", () => {
    expect(said(Kit, { more: 1, parts: [null, [], { size: 0, more: 1 }], spare: [] })).toEqual([
      'name is required',
      'spare must be an object, or null',
      'parts[0] must be a JSON object',
      'parts[1] must be a JSON object',
      'parts[2].size must be an integer from 1 to 9',
      'parts[2].more is not known to this route',
      'more is not known to this route',
    ]);
  });

  it.each(['__proto__', 'constructor', 'hasOwnProperty'])('takes %s as a key of metadata, but as no field', (key) => {
    expect(said(Kit, { ...kit, spare: { size: 1, metadata: { [key]: 'text' } } })).toEqual([]);
    expect(said(Kit, { ...kit, [key]: null, spare: { size: 1, [key]: null } })).toEqual([
      `spare.${key} is not known to this route`,
      `${key} is not known to this route`,
    ]);
  });

  it('reports a list that is too long, and none of its elements', () => {
    const parts = Array.from({ length: 1000 }, () => ({ more: 1 }));
    expect(said(Kit, { ...kit, parts })).toEqual(['parts must be a list of 1 to 3 objects']);
  });

  it('survives a body of any depth', () => {
    const lists: unknown = JSON.parse('['.repeat(50_000) + ']'.repeat(50_000));
    const tree: unknown = JSON.parse(`${'{"branch":'.repeat(50_000)}{}${'}'.repeat(50_000)}`);
    expect(said(Kit, { ...kit, status: tree, parts: lists })).toEqual(['parts[0] must be a JSON object']);
    expect(() => validated(Tree, tree)).toThrow(
      expect.objectContaining({ detail: 'body must be nested at most 32 deep.' }),
    );
  });

  it('takes no DTO with a rule that would pass everything', () => {
    @ValidatorConstraint({ async: true })
    class Never {
      validate = () => Promise.resolve(false);
    }
    class Late {
      @Validate(Never) name!: string;
    }
    class Untyped {
      @ValidateNested() box!: Box;
    }
    expect(() => validated(Late, {})).toThrow('Late.name has an asynchronous rule');
    expect(() => validated(Untyped, {})).toThrow('Untyped.box has @ValidateNested, which needs @Type');
  });
});

describe('compileValidator', () => {
  it('returns good input as it came, and names what is wrong with bad input', () => {
    const validate = compileValidator(Kit);
    expect(validate(kit)).toBe(kit);
    expect(() => validate({ ...kit, name: undefined })).toThrow(
      expect.objectContaining({ detail: 'name is required.' }),
    );
  });

  it('throws at once for a rule that it cannot compile', () => {
    class Promised {
      @ValidatePromise() name!: string;
    }
    class Sometimes {
      @IsInt({ validateIf: () => false }) size!: number;
    }
    expect(() => compileValidator(Promised)).toThrow('Cannot compile Promised.name');
    expect(() => compileValidator(Sometimes)).toThrow('Cannot compile Sometimes.size');
    expect(() => compileValidator(Tree)).toThrow('Cannot compile Tree');
  });

  const junk = fc.oneof(fc.constantFrom(undefined, null, [], [[]], {}, 0, ''), fc.jsonValue({ maxDepth: 2 }));
  const mostly = (good: fc.Arbitrary<unknown>) => fc.oneof({ arbitrary: good, weight: 9 }, junk);
  const object = (fields: Record<string, fc.Arbitrary<unknown>>) => {
    const good = fc.record(Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, mostly(field)])));
    const extra = fc.nat(20).map((draw) => (draw === 7 ? { constructor: 1 } : {}));
    return fc.tuple(good, extra).map(([known, unknown]) => ({ ...known, ...unknown }));
  };
  const list = (element: fc.Arbitrary<unknown>) => fc.array(mostly(element), { maxLength: 3 });
  const size = fc.integer({ min: 0, max: 9 });
  const part = object({ size, metadata: fc.constant({ a: 'b' }) });
  const box = object({ size });

  it.each([
    ['our field decorators', Kit, object({ name: fc.constant('kit'), parts: list(part), spare: part, status: junk })],
    [
      "class-validator's decorators",
      Parcel,
      object({ label: fc.constantFrom('loose', 1), tags: list(fc.string()), box, boxes: list(box) }),
    ],
  ])('agrees with class-validator on %s', (_title, dto, values) => {
    const isValid = compileCheck(dto);
    const verdicts = new Set<boolean>();
    const agree = fc.property(mostly(values), (value) => {
      verdicts.add(isValid(value));
      return isValid(value) === (errorsOf(dto, value).length === 0);
    });
    fc.assert(agree, { seed: 1111, numRuns: 1000 });
    expect(verdicts.size).toBe(2);
  });
});
