/** A metric as prom-client's registries exchange it. */
export interface MetricData {
  name: string;
  help: string;
  type: string;
  aggregator: string;
  values: { metricName?: string; labels: Record<string, string | number>; value: number }[];
}
