DROP TABLE events, runs, revisions, deployments, namespaces, leases, environments, projects, tokens, installation;
DROP FUNCTION notify_deployment, notify_environment;
