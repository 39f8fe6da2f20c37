-- Columns of type json hold API messages. jsonb would refuse the NUL that a
-- container's last log line may have, so what is filtered on has its own column.
-- Names sort bytewise, so that a page ends at the same place in every locale.

-- One row: the mark on this database's cluster objects, and a text encrypted
-- with the server's key, by which a wrong key is noticed at start.
CREATE TABLE installation (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    id        uuid    NOT NULL,
    key_check bytea   NOT NULL
);

CREATE TABLE tokens (
    name        text COLLATE "C" PRIMARY KEY,
    hash        bytea       NOT NULL UNIQUE,
    author      text        NOT NULL,
    create_time timestamptz NOT NULL,
    expire_time timestamptz NOT NULL
);

CREATE TABLE projects (
    name        text COLLATE "C" PRIMARY KEY,
    uid         uuid        NOT NULL,
    generation  integer     NOT NULL,
    body        json        NOT NULL,
    create_time timestamptz NOT NULL,
    update_time timestamptz NOT NULL
);

CREATE TABLE environments (
    name        text COLLATE "C" PRIMARY KEY,
    uid         uuid        NOT NULL,
    generation  integer     NOT NULL,
    cluster     text        NOT NULL, -- the API server's URL; empty for the server's own
    body        json        NOT NULL,
    credentials bytea       NOT NULL, -- encrypted
    status      json        NOT NULL,
    create_time timestamptz NOT NULL,
    update_time timestamptz NOT NULL,
    UNIQUE (name, cluster)
);

CREATE TABLE leases (
    environment text COLLATE "C" PRIMARY KEY REFERENCES environments ON DELETE CASCADE,
    holder      text        NOT NULL,
    expire_time timestamptz NOT NULL
);

CREATE TABLE namespaces (
    project     text COLLATE "C" REFERENCES projects ON DELETE CASCADE,
    environment text COLLATE "C",
    cluster     text NOT NULL,
    name        text NOT NULL,
    PRIMARY KEY (project, environment),
    UNIQUE (cluster, name),
    FOREIGN KEY (environment, cluster) REFERENCES environments (name, cluster) ON UPDATE CASCADE ON DELETE CASCADE
);

CREATE TABLE deployments (
    uid            uuid PRIMARY KEY,
    project        text COLLATE "C" NOT NULL REFERENCES projects,
    environment    text COLLATE "C" NOT NULL REFERENCES environments,
    name           text COLLATE "C" NOT NULL,
    kind           text        NOT NULL,
    generation     integer     NOT NULL,
    revision       integer     NOT NULL,
    labels         jsonb       NOT NULL,
    spec           json        NOT NULL,
    status         json        NOT NULL,
    phase          text        NOT NULL,
    settled        boolean     NOT NULL,
    delete_volumes boolean     NOT NULL,
    create_time    timestamptz NOT NULL,
    update_time    timestamptz NOT NULL,
    UNIQUE (project, environment, name)
);
CREATE INDEX deployments_by_environment ON deployments (environment, project, name);
CREATE INDEX deployments_unsettled ON deployments (environment) WHERE NOT settled;

CREATE TABLE revisions (
    deployment_uid uuid REFERENCES deployments ON DELETE CASCADE,
    number         integer,
    body           json NOT NULL,
    outcome        text NOT NULL,
    PRIMARY KEY (deployment_uid, number)
);

CREATE TABLE runs (
    deployment_uid uuid REFERENCES deployments ON DELETE CASCADE,
    id             text,
    seq            bigint GENERATED ALWAYS AS IDENTITY,
    body           json    NOT NULL,
    object_uid     text    NOT NULL, -- of its Job; stored before the Job may start
    released       boolean NOT NULL,
    remove_time    timestamptz,      -- when its Job is due for removal; set with the outcome
    removed        boolean NOT NULL,
    PRIMARY KEY (deployment_uid, id)
);
CREATE INDEX runs_in_order ON runs (deployment_uid, seq);
CREATE INDEX runs_due ON runs (remove_time) WHERE NOT removed;

-- Events outlive their deployment, so they name it in full.
CREATE TABLE events (
    seq            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project        text NOT NULL,
    environment    text NOT NULL,
    deployment     text NOT NULL,
    deployment_uid uuid NOT NULL,
    body           json NOT NULL
);
CREATE INDEX events_in_order ON events (deployment_uid, seq);

-- Notifications come from triggers, so that no write can forget one. They only
-- make things prompt: whoever misses one finds the same in the tables.
CREATE FUNCTION notify_deployment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('berth', json_build_object(
        'project', coalesce(NEW.project, OLD.project),
        'environment', coalesce(NEW.environment, OLD.environment),
        'name', coalesce(NEW.name, OLD.name),
        'accepted', NEW.generation IS DISTINCT FROM OLD.generation
    )::text);
    RETURN NULL;
END $$;

CREATE TRIGGER notify AFTER INSERT OR UPDATE OR DELETE ON deployments
    FOR EACH ROW EXECUTE FUNCTION notify_deployment();

CREATE FUNCTION notify_environment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('berth', json_build_object('environment', coalesce(NEW.name, OLD.name))::text);
    RETURN NULL;
END $$;

CREATE TRIGGER notify AFTER INSERT OR UPDATE OF generation OR DELETE ON environments
    FOR EACH ROW EXECUTE FUNCTION notify_environment();
