import "@mantine/charts/styles.css";

import type { models } from "@berth-ml/sdk";
import { AreaChart } from "@mantine/charts";
import { SimpleGrid, Stack, Text } from "@mantine/core";
import { useEffect, useState, type ReactNode } from "react";
import { bytes, cores } from "../ui/amounts";
import { Nothing, Section } from "../ui/Page";

interface Sample {
  time: number;
  cpu: number;
  /** In mebibytes, so that the axis has round ones. */
  memory: number;
}

const longest = 360;
const mebibyte = 2 ** 20;

// A cluster's metrics API keeps no history, so that is gathered here, by uid.
const gathered = new Map<string, Sample[]>();

export default function Metrics({ of: { uid }, pods }: { of: models.Deployment; pods: models.Pod[] }): ReactNode {
  const [samples, setSamples] = useState(gathered.get(uid) ?? []);
  useEffect(() => {
    const used = pods.flatMap(({ metrics }) => metrics ?? []);
    const sum = (part: (usage: models.PodMetrics) => number): number =>
      used.reduce((sum, usage) => sum + part(usage), 0);
    const time = Math.max(...used.map((usage) => Date.parse(usage.time!)));
    const before = gathered.get(uid) ?? [];
    if (time <= (before.at(-1)?.time ?? 0)) return;
    gathered.set(uid, [
      ...before.slice(-longest),
      { time, cpu: sum((u) => u.cpu_cores), memory: sum((u) => u.memory_bytes) / mebibyte },
    ]);
    setSamples(gathered.get(uid)!);
  }, [uid, pods]);

  if (samples.length === 0 && !pods.some(({ phase }) => phase === "running")) return null;
  return (
    <Section title="Resource use">
      {samples.length === 0 ? (
        <Nothing>The cluster has yet to measure the pods.</Nothing>
      ) : (
        <>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <Chart samples={samples} name="cpu" label="CPU" format={cores} />
            <Chart samples={samples} name="memory" label="Memory" format={(count) => bytes(count * mebibyte)} />
          </SimpleGrid>
          <Text size="xs" c="dimmed">
            All containers of all pods, since you opened this page.
          </Text>
        </>
      )}
    </Section>
  );
}

interface ChartProps {
  samples: Sample[];
  name: "cpu" | "memory";
  label: string;
  format: (value: number) => string;
}

function Chart({ samples, name, label, format }: ChartProps): ReactNode {
  const clock = (time: unknown): string => new Date(Number(time)).toLocaleTimeString("en-GB");
  return (
    <Stack component="figure" className="panel" m={0} p="sm" gap="xs">
      <Text component="figcaption" size="sm">
        {label}: <strong>{format(samples.at(-1)![name])}</strong>
      </Text>
      <AreaChart
        h={140}
        data={samples}
        dataKey="time"
        series={[{ name, label, color: "var(--busy)" }]}
        curveType="linear"
        withDots={samples.length < 10}
        valueFormatter={format}
        areaChartProps={{ title: `${label} over time` }}
        xAxisProps={{ type: "number", domain: ["dataMin", "dataMax"], tickFormatter: clock, minTickGap: 40 }}
        tooltipProps={{ labelFormatter: clock }}
      />
    </Stack>
  );
}
