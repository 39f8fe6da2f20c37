ALTER TABLE deployments DROP stopped;
