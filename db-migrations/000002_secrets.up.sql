CREATE TABLE secrets (
    uid         uuid PRIMARY KEY,
    project     text COLLATE "C" NOT NULL REFERENCES projects,
    environment text COLLATE "C" NOT NULL REFERENCES environments,
    name        text COLLATE "C" NOT NULL,
    version     integer     NOT NULL,
    version_id  uuid        NOT NULL,
    keys        jsonb       NOT NULL,
    author      text        NOT NULL,
    create_time timestamptz NOT NULL,
    update_time timestamptz NOT NULL,
    UNIQUE (project, environment, name)
);

-- The newest version of each secret, and older ones while they are pinned.
CREATE TABLE secret_versions (
    id         uuid PRIMARY KEY,
    secret_uid uuid  NOT NULL REFERENCES secrets ON DELETE CASCADE,
    data       bytea NOT NULL -- encrypted
);
CREATE INDEX secret_versions_by_secret ON secret_versions (secret_uid);

-- The versions in each deployment's newest revision. A pin keeps its secret from being deleted.
CREATE TABLE secret_pins (
    deployment_uid uuid REFERENCES deployments ON DELETE CASCADE,
    version_id     uuid REFERENCES secret_versions,
    PRIMARY KEY (deployment_uid, version_id)
);
CREATE INDEX secret_pins_by_version ON secret_pins (version_id);
