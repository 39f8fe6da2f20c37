import "@mantine/charts/styles.css";

import type { models } from "@berth-ml/sdk";
import { BarChart } from "@mantine/charts";
import { ColorSwatch, Group as Row, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { labelOf, startsOf } from "./range";
import { measures, rounded, type Group, type Measure } from "./report";

/** More than so many colours cannot be told apart. */
const most = 6;
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

interface Props {
  report: models.Usage;
  groups: Group[];
  measure: Measure;
  interval: string;
}

export function Chart({ report, groups, measure, interval }: Props): ReactNode {
  const drawn = groups.filter(({ amounts }) => amounts[measure]);
  const rest = drawn.slice(most);
  // The keys are not the groups' names, in which the chart would read a dot as a path.
  const series = drawn
    .slice(0, most)
    .map(({ name, rows }, i) => ({ name: `s${i}`, label: name, color: `var(--series-${i})`, rows }));
  if (rest.length > 0) {
    const rows = rest.flatMap(({ rows }) => rows);
    series.push({ name: "rest", label: `${rest.length} more`, color: "var(--series-rest)", rows });
  }
  const bars = new Map<number, Record<string, number>>(startsOf(report, interval).map((start) => [start, {}]));
  for (const { name, rows } of series) {
    for (const row of rows) {
      const [bar, amount] = [bars.get(Date.parse(row.start_time!)), row.amounts![measure]];
      if (bar && amount !== undefined) bar[name] = (bar[name] ?? 0) + amount;
    }
  }

  const [title, unit] = [`${measures[measure]} by ${interval}, in UTC`, measure === "usd" ? "$" : ""];
  return (
    <Stack component="figure" className="panel" m={0} p="sm" gap="sm">
      <Text component="figcaption" size="sm" fw={600}>
        {title}
      </Text>
      {series.length === 0 ? (
        <Text size="sm" c="dimmed" ta="center" p="lg">
          {report.total![measure] === undefined ? "No price is known for these hours." : "There are none to draw."}
        </Text>
      ) : (
        <BarChart
          h={280}
          type="stacked"
          data={[...bars].map(([start, bar]) => ({ ...bar, start: labelOf(start, interval) }))}
          dataKey="start"
          series={series.map(({ name, label, color }) => ({ name, label, color }))}
          valueFormatter={(amount) => unit + rounded(amount)}
          maxBarWidth={56}
          barChartProps={{ title, margin: { right: 16 } }}
          barProps={{ stroke: "var(--mantine-color-body)", strokeOpacity: 1, isAnimationActive: false }}
          xAxisProps={{ minTickGap: 24 }}
          yAxisProps={{ width: 52, tickFormatter: (amount: number) => unit + brief.format(amount) }}
        />
      )}
      <Row gap="4px 16px" justify="center">
        {series.map(({ name, label, color }) => (
          <Row key={name} gap={6} wrap="nowrap" fz="sm">
            <ColorSwatch color={color} size={12} radius={2} withShadow={false} />
            {label}
          </Row>
        ))}
      </Row>
    </Stack>
  );
}
