import { shapeOf } from './geojson.js';
import { parseJsonFile } from './json-file.js';

const ring = (...lngs: number[]) => [
  ...lngs.map((lng) => [lng, 10]),
  ...lngs.toReversed().map((lng) => [lng, 20]),
  [lngs[0], 10],
];
const band = (...lngs: number[]) => ({ type: 'Polygon', coordinates: [ring(...lngs)] });
const feature = (geometry: unknown, name?: string) => ({ type: 'Feature', properties: { name }, geometry });
const POINT = { type: 'Point', coordinates: [1, 2] };

const errorOf = (file: unknown) =>
  parseJsonFile(Buffer.from(typeof file === 'string' ? file : JSON.stringify(file)))
    .then(shapeOf)
    .catch((problem) => problem.fields.errors[0]);

it.each([
  [[175, -175], 'coordinates[0][1]'],
  [[175, 180, -175], 'coordinates[0][2]'],
  [[175, 180, -180, -175], 'coordinates[0][2]'],
])('refuses a ring through %j, and names the edge that crosses the 180th meridian', async (lngs, field) => {
  expect(await errorOf(band(...lngs))).toMatchObject({ field, code: 'crosses_antimeridian' });
});

it.each([[[-180, 180]], [[-170, 0, 170]], [[-25, 179]]])('takes a wide band through %j as it is', (lngs) => {
  expect(shapeOf(band(...lngs)).polygons).toEqual([[ring(...lngs)]]);
});

it('takes a longitude that rounding has put past 180, and no other', async () => {
  expect(shapeOf(band(178, 180.0000000001)).polygons).toEqual([[ring(178, 180)]]);
  expect(await errorOf(band(178, 181))).toMatchObject({ code: 'position_range' });
});

it('takes the polygons of a file, and names the rest', async () => {
  const mixed = { type: 'GeometryCollection', geometries: [band(3, 4), { type: 'LineString', coordinates: [] }] };
  const features = [feature(band(1, 2)), feature(POINT, 'Town hall'), feature(null), feature(mixed, 'Harbour')];
  expect(shapeOf({ type: 'FeatureCollection', features })).toEqual({
    polygons: [[ring(1, 2)], [ring(3, 4)]],
    positions: 10,
    leftOut: [
      { path: 'features[1].geometry', type: 'Point', name: 'Town hall' },
      { path: 'features[2].geometry', type: null },
      { path: 'features[3].geometry.geometries[1]', type: 'LineString', name: 'Harbour' },
    ],
  });
  expect(await errorOf(feature(POINT))).toMatchObject({ code: 'no_polygon' });
});

it('bounds the depth of collections', async () => {
  const deep = '{"type":"GeometryCollection","geometries":['.repeat(40) + ']}'.repeat(40);
  expect(await errorOf(deep)).toMatchObject({ code: 'too_deep' });
});

it.each([
  ['{\n  "a": [1, 2,]\n}', 'json_syntax', 2, 14],
  ['{\r\n  "a": true\r\n  "b": -1.5e3\r\n}', 'json_syntax', 3, 3],
  ['{"a": "\\u00e9", "b": NaN}', 'json_syntax', 1, 22],
  ['{}\n{}', 'json_syntax', 2, 1],
  ['{"a": [1,\n2', 'json_cut_short', 2, 2],
])('says where %j breaks', async (text, code, line, column) => {
  expect(await errorOf(text)).toMatchObject({ field: 'body', code, params: { line, column } });
});
