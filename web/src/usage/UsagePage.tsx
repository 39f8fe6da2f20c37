import type { models } from "@berth-ml/sdk";
import { Button, SimpleGrid, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../api/queries";
import { all } from "../api/roles";
import { DataTable } from "../ui/DataTable";
import { useFilters } from "../ui/filters";
import { Loaded, Warning } from "../ui/Loaded";
import { Nothing, Page } from "../ui/Page";
import { Time } from "../ui/Time";
import { Chart } from "./Chart";
import { Choices, groupByOf } from "./Choices";
import { csvOf, download } from "./csv";
import { rangeOf } from "./range";
import { groupsOf, measures, rounded, show, type Group, type Measure } from "./report";

const mostRows = 200;
const everyMeasure = Object.keys(measures) as Measure[];

export default function UsagePage({ project }: { project: string }): ReactNode {
  const [filter] = useFilters();
  const [[key], [labels]] = [
    useDebouncedValue(filter("key").trim(), 400),
    useDebouncedValue(filter("labels").trim(), 400),
  ];
  const everywhere = filter("projects") === all;
  const groupBy = groupByOf(filter("by"), key, everywhere);
  const request = {
    project: everywhere ? "" : project,
    environment: filter("environment"),
    label_selector: labels,
    group_by: groupBy.join(","),
    ...rangeOf(filter("range"), filter("first"), filter("last")),
  };
  const query = useRead(["usage", request], (api, options) => api.getUsage(request, options), 60_000);
  const unpriced = query.data !== undefined && query.data.total!.usd === undefined;
  const measure = everyMeasure.find((name) => name === filter("show")) ?? (unpriced ? "cpu_hours" : "usd");

  const content = (report: models.Usage): ReactNode => {
    const groups = groupsOf(report, groupBy, measure);
    if (groups.length === 0) return <Nothing>No pod that matches was on a node in this time.</Nothing>;
    return (
      <>
        <Gaps report={report} />
        <Totals of={report.total!} />
        <Chart report={report} groups={groups} measure={measure} interval={request.interval!} />
        <DataTable<Group>
          query={{ data: groups.slice(0, mostRows), error: null }}
          label="Usage by group"
          empty=""
          id={({ name }) => name}
          columns={{
            Group: ({ name }) => name,
            ...Object.fromEntries(everyMeasure.map((m) => [measures[m], ({ amounts }: Group) => show(amounts, m)])),
          }}
        />
        {groups.length > mostRows && (
          <Text size="sm" c="dimmed">
            These are the largest {mostRows} of {groups.length.toLocaleString("en")}. The CSV file has all.
          </Text>
        )}
      </>
    );
  };
  return (
    <Page
      title="Usage"
      about="What pods have reserved while they were on a node, and what that has cost."
      actions={
        <Button
          variant="default"
          leftSection={<Download size={16} />}
          disabled={!query.data}
          onClick={() => download("usage.csv", csvOf(query.data!, groupBy))}
        >
          Download CSV
        </Button>
      }
    >
      <Choices project={project} measure={measure} />
      <Loaded query={query}>{content}</Loaded>
    </Page>
  );
}

function Totals({ of }: { of: models.UsageAmounts }): ReactNode {
  return (
    <SimpleGrid component="section" aria-label="Totals" cols={{ base: 2, md: 4 }} spacing="xs">
      {everyMeasure.map((measure) => (
        <Text key={measure} component="div" className="panel" p="sm" size="lg" fw={600}>
          <Text size="sm" c="dimmed">
            {measures[measure]}
          </Text>
          {show(of, measure)}
        </Text>
      ))}
    </SimpleGrid>
  );
}

/** Says what the figures leave out. */
function Gaps({ report: { total, stale_environments } }: { report: models.Usage }): ReactNode {
  return (
    <>
      {total!.unpriced_pod_hours > 0 && (
        <Warning>
          {rounded(total!.unpriced_pod_hours)} pod hours have no known price, and are missing from the dollars. An admin
          can set the environment's prices.
        </Warning>
      )}
      {Object.entries(stale_environments).map(([name, seen]) => (
        <Warning key={name}>
          The pods of {name} count only until its cluster was last seen, <Time at={seen} />.
        </Warning>
      ))}
    </>
  );
}
