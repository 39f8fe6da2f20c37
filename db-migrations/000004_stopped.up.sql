ALTER TABLE deployments ADD stopped boolean NOT NULL DEFAULT false;
