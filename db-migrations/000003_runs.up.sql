-- When a job's schedule next fires; a copy of what its status says.
ALTER TABLE deployments ADD next_run_time timestamptz;
CREATE INDEX deployments_scheduled ON deployments (environment, next_run_time) WHERE next_run_time IS NOT NULL;

ALTER TABLE runs ADD cancelled_by text NOT NULL DEFAULT '';

-- A run holds on to its own versions until they are in the cluster. '' stands for the newest revision.
ALTER TABLE secret_pins ADD run_id text NOT NULL DEFAULT '',
    DROP CONSTRAINT secret_pins_pkey, ADD PRIMARY KEY (deployment_uid, run_id, version_id);

CREATE TABLE run_logs (
    deployment_uid uuid,
    run_id         text,
    line           integer,
    body           json NOT NULL,
    PRIMARY KEY (deployment_uid, run_id, line),
    FOREIGN KEY (deployment_uid, run_id) REFERENCES runs ON DELETE CASCADE
);

CREATE FUNCTION notify_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('berth', json_build_object(
        'project', project, 'environment', environment, 'name', name, 'run', true,
        'accepted', NEW.cancelled_by IS DISTINCT FROM OLD.cancelled_by
    )::text) FROM deployments WHERE uid = NEW.deployment_uid;
    RETURN NULL;
END $$;

CREATE TRIGGER notify AFTER INSERT OR UPDATE ON runs
    FOR EACH ROW EXECUTE FUNCTION notify_run();
