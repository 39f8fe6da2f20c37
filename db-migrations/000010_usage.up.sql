-- Usage outlives its deployment, project and environment, so nothing here refers to them.

-- Whom pods count for. Thousands of pods share one row.
CREATE TABLE usage_accounts (
    id          uuid PRIMARY KEY, -- a hash of the other columns
    project_uid uuid  NOT NULL,   -- keeps it from a later project of that name
    project     text COLLATE "C" NOT NULL,
    environment text COLLATE "C" NOT NULL,
    name        text COLLATE "C" NOT NULL, -- of the deployment
    gpu_type    text COLLATE "C" NOT NULL,
    labels      jsonb NOT NULL
);
CREATE INDEX usage_accounts_by_name ON usage_accounts (project, environment, name);

-- A time in which a pod was on a node, with one size, account and price. Most
-- pods have one span, which is written when it starts and when it ends.
CREATE TABLE usage_spans (
    pod          uuid,
    start_time   timestamptz,
    end_time     timestamptz CHECK (end_time >= start_time), -- once it is set, the row never changes
    vanished     boolean NOT NULL, -- its end was not seen, so the pod may yet turn up
    account      uuid    NOT NULL REFERENCES usage_accounts,
    cores        float8  NOT NULL,
    memory_gib   float8  NOT NULL,
    gpus         float8  NOT NULL,
    usd_per_hour float8,
    PRIMARY KEY (pod, start_time)
);
CREATE INDEX usage_spans_by_account ON usage_spans (account, end_time);
CREATE INDEX usage_spans_open ON usage_spans (account) WHERE end_time IS NULL;
CREATE INDEX usage_spans_ended ON usage_spans USING gist (tstzrange(start_time, end_time, '[]')) WHERE end_time IS NOT NULL;

-- The spans that have ended, summed by day in UTC, so that a long range need not read them.
CREATE TABLE usage_days (
    account          uuid REFERENCES usage_accounts,
    day              timestamptz,
    pod_hours        float8 NOT NULL,
    cpu_hours        float8 NOT NULL,
    memory_gib_hours float8 NOT NULL,
    gpu_hours        float8 NOT NULL,
    usd              float8 NOT NULL,
    priced_hours     float8 NOT NULL,
    unpriced_hours   float8 NOT NULL,
    PRIMARY KEY (account, day)
);
CREATE INDEX usage_days_in_order ON usage_days (day);

-- From a trigger, so that a span is added when it ends, and exactly once.
CREATE FUNCTION sum_usage_span() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO usage_days AS d
    SELECT NEW.account, day, hours, hours * NEW.cores, hours * NEW.memory_gib, hours * NEW.gpus, coalesce(hours * NEW.usd_per_hour, 0),
        CASE WHEN NEW.usd_per_hour IS NULL THEN 0 ELSE hours END, CASE WHEN NEW.usd_per_hour IS NULL THEN hours ELSE 0 END
    FROM generate_series(date_trunc('day', NEW.start_time, 'UTC'), NEW.end_time, '24 hours') day,
        LATERAL (SELECT date_part('epoch', least(NEW.end_time, day + '24 hours') - greatest(NEW.start_time, day)) / 3600 AS hours) part
    WHERE hours > 0
    ON CONFLICT (account, day) DO UPDATE SET
        pod_hours = d.pod_hours + excluded.pod_hours, cpu_hours = d.cpu_hours + excluded.cpu_hours,
        memory_gib_hours = d.memory_gib_hours + excluded.memory_gib_hours, gpu_hours = d.gpu_hours + excluded.gpu_hours,
        usd = d.usd + excluded.usd, priced_hours = d.priced_hours + excluded.priced_hours,
        unpriced_hours = d.unpriced_hours + excluded.unpriced_hours;
    RETURN NULL;
END $$;
CREATE TRIGGER sum AFTER INSERT OR UPDATE ON usage_spans
    FOR EACH ROW WHEN (NEW.end_time IS NOT NULL) EXECUTE FUNCTION sum_usage_span();

-- When an environment's pods were last known to be as stored. Its open spans
-- count until then, so one write moves all of them on.
CREATE TABLE usage_heartbeats (
    environment text COLLATE "C" PRIMARY KEY,
    time        timestamptz NOT NULL
);
