import '@mantine/charts/styles.css';
import { AreaChart, type AreaChartSeries } from '@mantine/charts';
import { formatCount } from '../../shared/format.js';
import { t } from '../../shared/text.js';

interface Props {
  /** Each has a `time` to show, and a number for each series. */
  points: Record<string, string | number>[];
  series: AreaChartSeries[];
  isStacked?: boolean;
  format?: (value: number) => string;
}

export function orderSeries(): AreaChartSeries[] {
  return [
    { name: 'created', label: t('Orders'), color: 'indigo.6' },
    { name: 'paid', label: t('Paid'), color: 'teal.6' },
    { name: 'expired', label: t('Expired'), color: 'gray.6' },
  ];
}

export function TimeChart({ points, series, isStacked, format = formatCount }: Props) {
  return (
    <AreaChart
      h={220}
      data={points}
      dataKey="time"
      series={series}
      type={isStacked ? 'stacked' : 'default'}
      curveType="linear"
      strokeWidth={1.5}
      // A line needs two points, and a new sale's daily trend has one.
      withDots={points.length < 30}
      withLegend
      legendProps={{ verticalAlign: 'top' }}
      tickLine="none"
      valueFormatter={format}
      xAxisProps={{ minTickGap: 40 }}
      yAxisProps={{ allowDecimals: false, width: 'auto' }}
    />
  );
}
