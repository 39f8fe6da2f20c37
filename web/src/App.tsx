import { lazy, type ReactNode } from "react";
import { Route, Switch } from "wouter";
import { callbackPath } from "./api/oidc";
import { session } from "./api/session";
import { useStore } from "./api/store";
import { Overview } from "./overview/Overview";
import { Home } from "./shell/Home";
import { InProject } from "./shell/InProject";
import { Shell } from "./shell/Shell";
import { SignedIn, SignIn } from "./shell/SignIn";
import { Page } from "./ui/Page";

const Deployment = lazy(() => import("./deployment/Deployment"));
const Create = lazy(() => import("./editor/Create"));
const Edit = lazy(() => import("./editor/Edit"));
const Capacity = lazy(() => import("./platform/Capacity"));
const Environments = lazy(() => import("./platform/Environments"));
const Reference = lazy(() => import("./platform/Reference"));

const projectPages = {
  "": Overview,
  new: Create,
  secrets: lazy(() => import("./project/Secrets")),
  members: lazy(() => import("./project/Members")),
  tokens: lazy(() => import("./project/Tokens")),
  quota: lazy(() => import("./project/Quota")),
  usage: lazy(() => import("./usage/UsagePage")),
  audit: lazy(() => import("./project/Audit")),
};

export function App(): ReactNode {
  const { token } = useStore(session);
  return (
    <Switch>
      <Route path={callbackPath} component={SignedIn} />
      <Route>{token ? <Shell>{pages}</Shell> : <SignIn />}</Route>
    </Switch>
  );
}

// The keys keep one project's or deployment's state from showing under another's name.
const pages = (
  <Switch>
    <Route path="/" component={Home} />
    <Route path="/environments" component={Environments} />
    <Route path="/environments/:name/capacity" component={Capacity} />
    <Route path="/reference" component={Reference} />
    {Object.entries(projectPages).map(([page, ProjectPage]) => (
      <Route<{ project: string }> key={page} path={`/projects/:project/${page}`}>
        {({ project }) => (
          <InProject key={project} name={project}>
            <ProjectPage project={project} />
          </InProject>
        )}
      </Route>
    ))}
    <Route path="/projects/:project/deployments/:environment/:name/:tab?">
      {({ project, environment, name, tab }) => {
        const at = { project, environment, name };
        const key = JSON.stringify(at);
        return tab === "edit" ? <Edit key={key} at={at} /> : <Deployment key={key} at={at} tab={tab} />;
      }}
    </Route>
    <Route>
      <Page title="There is no such page" />
    </Route>
  </Switch>
);
