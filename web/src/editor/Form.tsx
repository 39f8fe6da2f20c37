import { Accordion, Group, NativeSelect, SimpleGrid, Stack } from "@mantine/core";
import { use, useState, type ReactNode } from "react";
import { child, inputs } from "../api/openapi";
import { useEnvironmentsWith } from "../api/roles";
import { kinds } from "../manifest/manifest";
import { startsWith, type Path } from "../manifest/path";
import type { Key } from "../paths";
import { Nothing } from "../ui/Page";
import { Editing, errorAt, Field } from "./Field";

const kindLabels = ["Service", "Stateful", "Job", "Spark"];

/** The fields of each kind that are shown at once. */
const leading: Record<string, string[]> = {
  service: ["port", "visibility", "min_replicas", "max_replicas"],
  stateful: ["replicas", "ports"],
  job: ["trigger", "schedule", "retries", "nodes"],
  spark: ["main", "main_class", "trigger", "schedule"],
};

const sections: Record<string, string[]> = {
  "Command and variables": ["command", "args", "env", "secret_env", "working_dir"],
  Resources: ["resources"],
  "Volumes and files": ["volumes", "files", "secret_files"],
  "Health checks": ["probes", "progress_deadline"],
};

export function Form({ at, creates }: { at: Key; creates: boolean }): ReactNode {
  const { draft, faults, write } = use(Editing);
  const environments = useEnvironmentsWith("deployer", at.project);
  // What the other kinds had, for a way back.
  const [aside, setAside] = useState<Record<string, unknown>>({});
  const [opened, setOpened] = useState<string[]>([]);
  if (!draft.value) return <Nothing>The form is back once the YAML can be read.</Nothing>;

  const spec = child(draft.schema, "spec");
  const kind = kinds.find((kind) => draft.at(["spec", kind])) ?? "";
  const placed = ["image", ...kinds, ...Object.values(sections).flat()];
  // What is left over has a section too, so a new field of the API needs nothing here.
  const groups: Record<string, Path[]> = {
    ...Object.fromEntries(
      Object.entries(sections).map(([title, names]) => [title, names.map((name) => ["spec", name])]),
    ),
    [`More about the ${kind === "service" || kind === "job" ? kind : "workload"}`]: inputs(child(spec, kind)).flatMap(
      ([name]) => (leading[kind]?.includes(name) ? [] : [["spec", kind, name]]),
    ),
    Labels: [["labels"]],
    Expiry: [["expire_after"]],
    "Everything else": inputs(spec).flatMap(([name]) => (placed.includes(name) ? [] : [["spec", name]])),
  };
  const faulty = Object.values(groups).flatMap((paths, i) =>
    paths.some((path) => faults.some((fault) => fault.path && startsWith(fault.path, path))) ? [`${i}`] : [],
  );
  if (faulty.some((group) => !opened.includes(group))) setOpened([...opened, ...faulty]);

  return (
    <Stack>
      {creates && (
        <>
          <Field path={["name"]} description="Lower-case letters, digits and dashes." />
          <Group grow align="start">
            <NativeSelect
              label="Environment"
              data={[...new Set([...environments, at.environment])]}
              value={at.environment}
              error={errorAt(faults, ["environment"])}
              onChange={(e) => write(draft.set([["environment"], e.target.value]))}
            />
            <NativeSelect
              label="Kind"
              data={[...kinds.map((value, i) => ({ value, label: kindLabels[i]! })), ...(kind ? [] : [""])]}
              value={kind}
              onChange={({ target: { value } }) => {
                setAside({ ...aside, [kind]: draft.at(["spec", kind]) });
                write(draft.set([["spec", value], aside[value] ?? {}], [["spec", kind], undefined]));
              }}
            />
          </Group>
        </>
      )}
      <Field path={["spec", "image"]} />
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        {leading[kind]?.map((name) => (
          <Field key={name} path={["spec", kind, name]} />
        ))}
      </SimpleGrid>
      <Accordion multiple variant="contained" order={2} value={opened} onChange={setOpened} transitionDuration={0}>
        {Object.entries(groups).map(([title, paths], i) => (
          <Accordion.Item key={i} value={`${i}`} bg="transparent">
            <Accordion.Control fz="sm">{title}</Accordion.Control>
            <Accordion.Panel>
              <Stack>{opened.includes(`${i}`) && paths.map((path) => <Field key={path.join()} path={path} />)}</Stack>
            </Accordion.Panel>
          </Accordion.Item>
        ))}
      </Accordion>
    </Stack>
  );
}
