-- How far a revision's guarded update has got. Its deployment's status has a copy.
ALTER TABLE revisions ADD rollout json;

ALTER TABLE deployments
    ADD expire_after text NOT NULL DEFAULT '',
    ADD expire_time  timestamptz;
CREATE INDEX deployments_expiring ON deployments (environment, expire_time) WHERE expire_time IS NOT NULL AND NOT stopped;
