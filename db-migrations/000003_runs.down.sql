DROP FUNCTION notify_run CASCADE;
DROP TABLE run_logs;
DELETE FROM secret_pins WHERE run_id <> '';
ALTER TABLE secret_pins DROP run_id, ADD PRIMARY KEY (deployment_uid, version_id);
ALTER TABLE runs DROP cancelled_by;
ALTER TABLE deployments DROP next_run_time;
