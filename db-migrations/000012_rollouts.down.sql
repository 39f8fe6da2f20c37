ALTER TABLE deployments DROP expire_after, DROP expire_time;
ALTER TABLE revisions DROP rollout;
