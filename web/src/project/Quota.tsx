import type { models } from "@berth-ml/sdk";
import { Group, Progress, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { useRead } from "../api/queries";
import { all, useEnvironmentsWith } from "../api/roles";
import { amount, bytes } from "../ui/amounts";
import { Loaded } from "../ui/Loaded";
import { Page } from "../ui/Page";

const labels: Record<keyof models.Quota, string> = {
  cpu: "CPU",
  memory: "Memory",
  gpu: "GPUs",
  deployments: "Deployments",
  secrets: "Secrets",
};

export default function Quota({ project }: { project: string }): ReactNode {
  const query = useRead(["project", project], (api, options) => api.getProject({ name: project }, options));
  const environments = useEnvironmentsWith("viewer", project);
  return (
    <Page
      title="Quota"
      about={`What the deployments of ${project} reserve at their largest. Berth's admins set the limits.`}
    >
      <Loaded query={query}>
        {({ quotas, quota_used }) => (
          <SimpleGrid cols={{ base: 1, md: 2, xl: 3 }}>
            {environments.map((name) => (
              <Stack key={name} component="section" aria-label={name} className="panel" p="md" gap="sm">
                <Title order={2}>{name}</Title>
                {(Object.keys(labels) as (keyof models.Quota)[]).map((what) => (
                  <Meter
                    key={what}
                    what={what}
                    used={amount(quota_used[name]?.[what] || 0)}
                    limit={(quotas[name] ?? quotas[all])?.[what]}
                  />
                ))}
              </Stack>
            ))}
          </SimpleGrid>
        )}
      </Loaded>
    </Page>
  );
}

interface MeterProps {
  what: keyof models.Quota;
  used: number;
  limit?: string | number;
}

function Meter({ what, used, limit = "" }: MeterProps): ReactNode {
  const label = labels[what];
  const text = (value: number): string => (what === "memory" ? bytes(value) : value.toLocaleString("en"));
  const percent = amount(limit) === 0 ? 100 : Math.min(100, (100 * used) / amount(limit));
  return (
    <div>
      <Group justify="space-between">
        <Text size="sm">{label}</Text>
        <Text size="sm" c="dimmed">
          {limit === "" ? `${text(used)}, no limit` : `${text(used)} of ${text(amount(limit))}`}
        </Text>
      </Group>
      {limit !== "" && (
        <Progress mt={4} aria-label={label} value={percent} color={percent >= 90 ? "orange" : undefined} />
      )}
    </div>
  );
}
