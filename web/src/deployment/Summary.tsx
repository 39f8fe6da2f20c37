import type { models } from "@berth-ml/sdk";
import { Anchor, Code, Grid, Group, Stack, Text, Timeline } from "@mantine/core";
import { lazy, Suspense, type ReactNode } from "react";
import { Link } from "wouter";
import { useEnvironments, useHistory } from "../api/queries";
import { hasRuns } from "../manifest/manifest";
import { imageOf } from "../overview/rows";
import { deploymentPath } from "../paths";
import { DataTable, Long, More } from "../ui/DataTable";
import { hourly } from "../ui/amounts";
import { Loaded } from "../ui/Loaded";
import { Facts, Section } from "../ui/Page";
import { Phase } from "../ui/Phase";
import { Time } from "../ui/Time";
import { keyOf, usePods, versionOf } from "./history";
import { Rollout } from "./Rollout";

const Metrics = lazy(() => import("./Metrics"));

function cellOf({ machine_type, market, zone, usd_per_hour, instance }: models.CellStatus): ReactNode {
  return (
    <>
      {machine_type}, {market}, {zone}
      {usd_per_hour !== undefined && `, ${hourly(usd_per_hour)} an hour`}
      <Long>{instance}</Long>
    </>
  );
}

export function Summary({ of: d }: { of: models.Deployment }): ReactNode {
  const pods = usePods(d);
  const hasMetrics = useEnvironments().data?.find(({ name }) => name === d.environment)?.status.capabilities
    ?.resource_metrics;
  const { url, replicas, ready_replicas, traffic, next_run_time, namespace, phase } = d.status;
  const labels = Object.entries(d.labels).map(([key, value]) => <Code key={key}>{`${key}=${value}`}</Code>);
  return (
    <Grid gap="xl">
      <Grid.Col span={{ base: 12, lg: 8 }}>
        <Stack gap="xl">
          <Facts
            of={{
              URL: url && <Address of={url} />,
              Image: imageOf(d),
              Replicas:
                !hasRuns(d) &&
                (replicas === 0 && phase === "ready" ? "scaled to zero" : `${ready_replicas} of ${replicas} ready`),
              Traffic: traffic.length > 0 && traffic.map((share, i) => <Share key={i} of={share} />),
              "Next run": next_run_time && <Time at={next_run_time} />,
              Expires: d.expire_time && !d.stopped && <Time at={d.expire_time} />,
              Labels: labels.length > 0 && <Group gap={4}>{labels}</Group>,
              "Managed by": d.managed_by,
              Namespace: namespace,
              Created: <Time at={d.create_time} />,
            }}
          />
          {d.status.rollout && <Rollout of={d} rollout={d.status.rollout} />}
          <Section title="Pods">
            <DataTable
              {...pods}
              label="Pods"
              empty="It has no pods now."
              id={(pod) => pod.name}
              columns={{
                Name: (pod) => (
                  <Anchor component={Link} href={deploymentPath(d, "logs", { pod: pod.name, run: pod.run })} inherit>
                    <Long>{pod.name}</Long>
                  </Anchor>
                ),
                State: (pod) => (
                  <>
                    <Phase of={pod.ready ? "ready" : pod.phase === "running" ? "not ready" : pod.phase} />
                    <Long>{pod.message}</Long>
                  </>
                ),
                Revision: (pod) => pod.revision,
                Restarts: (pod) => pod.restarts,
                Node: (pod) => (pod.cell ? cellOf(pod.cell) : pod.node),
              }}
            />
          </Section>
          {hasMetrics && pods.query.data && (
            <Suspense>
              <Metrics of={d} pods={pods.query.data} />
            </Suspense>
          )}
        </Stack>
      </Grid.Col>
      <Grid.Col span={{ base: 12, lg: 4 }}>
        <Events of={d} />
      </Grid.Col>
    </Grid>
  );
}

/** Only a public service's address is one that a browser can follow. */
function Address({ of: url }: { of: string }): ReactNode {
  if (!/^https?:\/\//.test(url) || /\.svc(\.cluster\.local)?(:\d+)?$/.test(url)) return url;
  return (
    <Anchor href={url} target="_blank" rel="noreferrer" inherit>
      {url}
    </Anchor>
  );
}

function Share({ of: { percent, revision, tag, url } }: { of: models.TrafficStatus }): ReactNode {
  return (
    <div>
      {`${percent}% to revision ${revision}`}
      {tag && `, tagged ${tag} at `}
      {tag && <Address of={url} />}
    </div>
  );
}

const eventColors: Record<string, string> = {
  ready: "var(--good)",
  succeeded: "var(--good)",
  failed: "var(--bad)",
  degraded: "var(--wary)",
};

function Events({ of: d }: { of: models.Deployment }): ReactNode {
  const { query, more } = useHistory(
    ["events", d.uid],
    (api, options) => api.listEvents(keyOf(d), options),
    versionOf(d),
    10,
  );
  return (
    <Section title="Timeline">
      <Loaded query={query}>
        {(events) => (
          <Timeline
            bulletSize={12}
            lineWidth={2}
            fz="sm"
            styles={{ item: { marginTop: 0 }, itemBody: { paddingBottom: 14 } }}
          >
            {events.map((event, i) => (
              <Timeline.Item
                key={i}
                title={event.type.replaceAll("_", " ")}
                styles={{ itemBullet: { borderColor: eventColors[event.type], background: eventColors[event.type] } }}
              >
                {event.message}
                <Text size="xs" c="dimmed">
                  <Time at={event.create_time} /> · revision {event.revision}
                  {event.author && ` · ${event.author}`}
                </Text>
              </Timeline.Item>
            ))}
          </Timeline>
        )}
      </Loaded>
      <More onClick={more} />
    </Section>
  );
}
