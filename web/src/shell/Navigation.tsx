import { Divider, NativeSelect, NavLink } from "@mantine/core";
import {
  BookOpen,
  Boxes,
  ChartColumn,
  Gauge,
  KeyRound,
  Lock,
  ScrollText,
  Server,
  Users,
  type LucideIcon,
} from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { Link, useLocation, useRoute } from "wouter";
import { useProjects } from "../api/queries";
import { all, useCan } from "../api/roles";
import { projectPath } from "../paths";

const lastItem = "berth.project";

/** The project in the URL, or else the one that was last looked at, or else the first. */
export function useProject(): string | undefined {
  const names = useProjects().data?.map(({ name }) => name) ?? [];
  const shown = useRoute("/projects/:project/*?")[1]?.project;
  useEffect(() => {
    if (shown) localStorage.setItem(lastItem, shown);
  }, [shown]);
  return shown ?? names.find((name) => name === localStorage.getItem(lastItem)) ?? names[0];
}

export function Navigation({ onLeave }: { onLeave: () => void }): ReactNode {
  const [path, navigate] = useLocation();
  const [project, projects, can] = [useProject(), useProjects().data ?? [], useCan()];
  const link = (label: string, Icon: LucideIcon, href: string, active = path === href): ReactNode => (
    <NavLink
      component={Link}
      href={href}
      label={label}
      leftSection={<Icon size={17} />}
      aria-current={active ? "page" : undefined}
      onClick={onLeave}
      bdrs="md"
    />
  );
  return (
    <>
      {project && (
        <>
          <NativeSelect
            label="Project"
            mb="sm"
            value={project}
            data={[...new Set([...projects.map(({ name }) => name), project])]}
            onChange={(e) => navigate(projectPath(e.target.value))}
          />
          {link("Deployments", Boxes, projectPath(project), /^\/projects\/[^/]+(\/new|\/deployments\/.*)?$/.test(path))}
          {link("Secrets", Lock, projectPath(project, "secrets"))}
          {link("Quota", Gauge, projectPath(project, "quota"))}
          {link("Usage", ChartColumn, projectPath(project, "usage"))}
          {can("viewer", project, all) && link("Members", Users, projectPath(project, "members"))}
          {can("admin", project) && link("Tokens", KeyRound, projectPath(project, "tokens"))}
          {can("admin", project) && link("Audit", ScrollText, projectPath(project, "audit"))}
          <Divider my="sm" />
        </>
      )}
      {link("Environments", Server, "/environments")}
      {link("API reference", BookOpen, "/reference")}
    </>
  );
}
