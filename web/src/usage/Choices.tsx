import { Group, NativeSelect, TextInput } from "@mantine/core";
import type { ReactNode } from "react";
import { all, useEnvironmentsWith } from "../api/roles";
import { anyOf, useFilters } from "../ui/filters";
import { ranges } from "./range";
import { measures, type Measure } from "./report";

const groupings = {
  "": "Deployment",
  environment: "Environment",
  project: "Project",
  gpu_type: "GPU type",
  label: "Label",
};

/** The entries of `group_by` that the choices stand for. Names of deployments are told apart by their projects. */
export function groupByOf(by: string, key: string, everywhere: boolean): string[] {
  if (by === "label" && key) return [`label:${key}`];
  if (["environment", "project", "gpu_type"].includes(by)) return [by];
  return everywhere ? ["project", "deployment"] : ["deployment"];
}

const options = (labels: Record<string, string>): { value: string; label: string }[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

export function Choices({ project, measure }: { project: string; measure: Measure }): ReactNode {
  const [filter, change] = useFilters();
  const environments = useEnvironmentsWith("viewer", project);
  const bound = (name: string): object => ({
    flex: "1 1 9rem",
    value: filter(name),
    onChange: (e: { target: { value: string } }) => change({ [name]: e.target.value }),
  });
  return (
    <Group gap="xs" align="end">
      <NativeSelect label="Show" data={options(measures)} {...bound("show")} value={measure} />
      <NativeSelect label="Group by" data={options(groupings)} {...bound("by")} />
      {filter("by") === "label" && <TextInput label="Label key" placeholder="team" {...bound("key")} />}
      <NativeSelect label="Range" data={options(ranges)} {...bound("range")} />
      {filter("range") === "days" && (
        <>
          <TextInput type="date" label="First day" max={filter("last") || "9999-12-30"} {...bound("first")} />
          <TextInput type="date" label="Last day" min={filter("first")} max="9999-12-30" {...bound("last")} />
        </>
      )}
      <NativeSelect label="Projects" data={options({ "": project, [all]: "All that I see" })} {...bound("projects")} />
      <NativeSelect
        label="Environment"
        data={anyOf("Any", environments, filter("environment"))}
        {...bound("environment")}
      />
      <TextInput type="search" label="With labels" placeholder="team=risk" {...bound("labels")} />
    </Group>
  );
}
