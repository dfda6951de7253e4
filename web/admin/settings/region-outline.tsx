import { Alert, List, Text } from '@mantine/core';
import { nameOf, t, type Text as Phrase } from '../../shared/text.js';
import { path, useRead } from '../api/requests.js';
import { Loaded } from '../parts/states.js';

type Ring = [lng: number, lat: number][];

type Shape =
  | { type: 'Polygon'; coordinates: Ring[] }
  | { type: 'MultiPolygon'; coordinates: Ring[][] }
  | { type: 'Point' | 'MultiPoint' | 'LineString' | 'MultiLineString' }
  | { type: 'GeometryCollection'; geometries: Shape[] }
  | { type: 'Feature'; geometry?: Shape | null }
  | { type: 'FeatureCollection'; features: Shape[] };

interface LeftOut {
  leftOut?: { path: string; type: string | null; name?: string }[];
  leftOutCount?: number;
}

const SIDE = 1000;

const KINDS: Record<string, Phrase> = {
  Point: 'A point',
  MultiPoint: 'Points',
  LineString: 'A line',
  MultiLineString: 'Lines',
};

function polygonsOf(shape: Shape | null | undefined): Ring[][] {
  switch (shape?.type) {
    case 'Polygon':
      return [shape.coordinates];
    case 'MultiPolygon':
      return shape.coordinates;
    case 'GeometryCollection':
      return shape.geometries.flatMap(polygonsOf);
    case 'Feature':
      return polygonsOf(shape.geometry);
    case 'FeatureCollection':
      return shape.features.flatMap(polygonsOf);
    default:
      return [];
  }
}

function LeftOutParts({ leftOut = [], leftOutCount = 0 }: LeftOut) {
  return (
    leftOutCount > 0 && (
      <Alert color="yellow" mt="sm" title={t('Left out, since they are not areas: {count}', { count: leftOutCount })}>
        <List size="sm" mah={160} style={{ overflowY: 'auto' }}>
          {leftOut.map(({ path: place, type, name }) => (
            <List.Item key={place}>
              {name ?? place} · {type ? nameOf(type, KINDS) : t('No shape')}
            </List.Item>
          ))}
        </List>
      </Alert>
    )
  );
}

function Outline({ polygons, label }: { polygons: Ring[][]; label: string }) {
  let [west, east, south, north] = [180, -180, 90, -90];
  for (const [lng, lat] of polygons.flat(2)) {
    [west, east, south, north] = [Math.min(west, lng), Math.max(east, lng), Math.min(south, lat), Math.max(north, lat)];
  }
  // A degree of longitude is shorter away from the equator.
  const squeeze = Math.cos(((south + north) / 2) * (Math.PI / 180));
  const scale = SIDE / Math.max((east - west) * squeeze, north - south);
  const pointOf = ([lng, lat]: Ring[number]) => `${(lng - west) * squeeze * scale} ${(north - lat) * scale}`;
  return (
    <>
      <svg
        role="img"
        aria-label={label}
        viewBox={`0 0 ${pointOf([east, south])}`}
        width="100%"
        height={280}
        overflow="visible"
      >
        {polygons.map((rings, index) => (
          <path
            key={index}
            d={rings.map((ring) => `M${ring.map(pointOf).join('L')}Z`).join('')}
            fillRule="evenodd"
            fill="var(--mantine-primary-color-light)"
            stroke="var(--mantine-primary-color-filled)"
            vectorEffect="non-scaling-stroke"
          />
        ))}
      </svg>
      <Text size="sm" c="dimmed" ta="center" mt="sm">
        {t('Latitude {south} to {north}, longitude {west} to {east}', { south, north, west, east })}
      </Text>
    </>
  );
}

/** Without a map behind it, since the page loads nothing from other hosts. */
export function RegionOutline({ regionId }: { regionId: string }) {
  return (
    <Loaded query={useRead<Shape & LeftOut>(path`/regions/${regionId}`)}>
      {(shape) => (
        <>
          <Outline polygons={polygonsOf(shape)} label={regionId} />
          <LeftOutParts leftOut={shape.leftOut} leftOutCount={shape.leftOutCount} />
        </>
      )}
    </Loaded>
  );
}
