--
-- PostgreSQL database dump
--

\restrict JlS2Tbg3qPCsYKOdaXXcV1pbCnqFkXCNrxqC7vfdkAcJJRBzlwfT9rf9XWXNrap

-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: notify_access(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.notify_access() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_notify('berth', '{"access": true}');
    RETURN NULL;
END $$;


--
-- Name: notify_deployment(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.notify_deployment() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_notify('berth', json_build_object(
        'project', coalesce(NEW.project, OLD.project),
        'environment', coalesce(NEW.environment, OLD.environment),
        'name', coalesce(NEW.name, OLD.name),
        'accepted', NEW.generation IS DISTINCT FROM OLD.generation
    )::text);
    RETURN NULL;
END $$;


--
-- Name: notify_environment(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.notify_environment() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_notify('berth', json_build_object('environment', coalesce(NEW.name, OLD.name))::text);
    RETURN NULL;
END $$;


--
-- Name: notify_project(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.notify_project() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_notify('berth', json_build_object('project', NEW.name)::text);
    RETURN NULL;
END $$;


--
-- Name: notify_run(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.notify_run() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_notify('berth', json_build_object(
        'project', project, 'environment', environment, 'name', name, 'run', true,
        'accepted', NEW.cancelled_by IS DISTINCT FROM OLD.cancelled_by
    )::text) FROM deployments WHERE uid = NEW.deployment_uid;
    RETURN NULL;
END $$;


--
-- Name: sum_usage_span(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.sum_usage_span() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: audit; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.audit (
    seq bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    project text NOT NULL,
    environment text NOT NULL,
    name text NOT NULL,
    caller text NOT NULL,
    refused boolean NOT NULL,
    body json NOT NULL
);


--
-- Name: audit_seq_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.audit ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: deployments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deployments (
    uid uuid NOT NULL,
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    generation integer NOT NULL,
    revision integer NOT NULL,
    labels jsonb NOT NULL,
    spec json NOT NULL,
    status json NOT NULL,
    phase text NOT NULL,
    settled boolean NOT NULL,
    delete_volumes boolean NOT NULL,
    create_time timestamp with time zone NOT NULL,
    update_time timestamp with time zone NOT NULL,
    next_run_time timestamp with time zone,
    stopped boolean DEFAULT false NOT NULL,
    overrides json,
    runtime text DEFAULT ''::text NOT NULL,
    held boolean DEFAULT false NOT NULL,
    delete_orphan boolean DEFAULT false NOT NULL,
    observed_generation integer DEFAULT 0 NOT NULL,
    kept boolean DEFAULT false NOT NULL,
    trace text DEFAULT ''::text NOT NULL,
    managed_by text,
    expire_after text DEFAULT ''::text NOT NULL,
    expire_time timestamp with time zone
);


--
-- Name: environments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.environments (
    name text NOT NULL COLLATE pg_catalog."C",
    uid uuid NOT NULL,
    generation integer NOT NULL,
    cluster text NOT NULL,
    body json NOT NULL,
    credentials bytea NOT NULL,
    status json NOT NULL,
    create_time timestamp with time zone NOT NULL,
    update_time timestamp with time zone NOT NULL,
    stamp timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.events (
    seq bigint NOT NULL,
    project text NOT NULL,
    environment text NOT NULL,
    deployment text NOT NULL,
    deployment_uid uuid NOT NULL,
    body json NOT NULL,
    "time" timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: events_seq_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.events ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.events_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: installation; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.installation (
    singleton boolean DEFAULT true NOT NULL,
    id uuid NOT NULL,
    key_check bytea NOT NULL,
    CONSTRAINT installation_singleton_check CHECK (singleton)
);


--
-- Name: leases; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.leases (
    environment text NOT NULL COLLATE pg_catalog."C",
    holder text NOT NULL,
    expire_time timestamp with time zone NOT NULL
);


--
-- Name: members; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.members (
    project text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    uid uuid NOT NULL,
    generation integer NOT NULL,
    subject text NOT NULL,
    body json NOT NULL,
    create_time timestamp with time zone NOT NULL,
    update_time timestamp with time zone NOT NULL
);


--
-- Name: namespaces; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.namespaces (
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    cluster text NOT NULL,
    name text NOT NULL
);


--
-- Name: projects; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.projects (
    name text NOT NULL COLLATE pg_catalog."C",
    uid uuid NOT NULL,
    generation integer NOT NULL,
    body json NOT NULL,
    create_time timestamp with time zone NOT NULL,
    update_time timestamp with time zone NOT NULL
);


--
-- Name: reservations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.reservations (
    deployment_uid uuid NOT NULL,
    run_id text NOT NULL,
    millicores bigint NOT NULL,
    memory bigint NOT NULL,
    milligpus bigint CONSTRAINT reservations_gpus_not_null NOT NULL
);


--
-- Name: revisions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.revisions (
    deployment_uid uuid NOT NULL,
    number integer NOT NULL,
    body json NOT NULL,
    outcome text NOT NULL,
    image_digests jsonb,
    rollout json
);


--
-- Name: routes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.routes (
    deployment_uid uuid NOT NULL,
    host text NOT NULL,
    gateway text NOT NULL,
    prefixes jsonb NOT NULL,
    backends jsonb NOT NULL
);


--
-- Name: run_logs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.run_logs (
    deployment_uid uuid NOT NULL,
    run_id text NOT NULL,
    line integer NOT NULL,
    body json NOT NULL
);


--
-- Name: runs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.runs (
    deployment_uid uuid NOT NULL,
    id text NOT NULL,
    seq bigint NOT NULL,
    body json NOT NULL,
    object_uid text NOT NULL,
    released boolean NOT NULL,
    remove_time timestamp with time zone,
    removed boolean NOT NULL,
    cancelled_by text DEFAULT ''::text NOT NULL,
    revision integer NOT NULL,
    moving_to text DEFAULT ''::text NOT NULL,
    moved boolean DEFAULT false NOT NULL
);


--
-- Name: runs_seq_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.runs ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.runs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: schema_migrations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.schema_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);


--
-- Name: secret_pins; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.secret_pins (
    deployment_uid uuid NOT NULL,
    version_id uuid NOT NULL,
    run_id text DEFAULT ''::text NOT NULL
);


--
-- Name: secret_versions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.secret_versions (
    id uuid NOT NULL,
    secret_uid uuid NOT NULL,
    data bytea NOT NULL
);


--
-- Name: secrets; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.secrets (
    uid uuid NOT NULL,
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    version_id uuid NOT NULL,
    keys jsonb NOT NULL,
    author text NOT NULL,
    create_time timestamp with time zone NOT NULL,
    update_time timestamp with time zone NOT NULL
);


--
-- Name: servers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.servers (
    holder text NOT NULL,
    expire_time timestamp with time zone NOT NULL
);


--
-- Name: tokens; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tokens (
    name text NOT NULL COLLATE pg_catalog."C",
    hash bytea NOT NULL,
    author text NOT NULL,
    create_time timestamp with time zone NOT NULL,
    expire_time timestamp with time zone NOT NULL,
    project text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    environment text DEFAULT ''::text NOT NULL,
    role text DEFAULT 'admin'::text NOT NULL,
    identity json
);


--
-- Name: tombstones; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tombstones (
    uid text NOT NULL,
    "time" timestamp with time zone NOT NULL
);


--
-- Name: usage_accounts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.usage_accounts (
    id uuid NOT NULL,
    project_uid uuid NOT NULL,
    project text NOT NULL COLLATE pg_catalog."C",
    environment text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    gpu_type text NOT NULL COLLATE pg_catalog."C",
    labels jsonb NOT NULL
);


--
-- Name: usage_days; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.usage_days (
    account uuid NOT NULL,
    day timestamp with time zone NOT NULL,
    pod_hours double precision NOT NULL,
    cpu_hours double precision NOT NULL,
    memory_gib_hours double precision NOT NULL,
    gpu_hours double precision NOT NULL,
    usd double precision NOT NULL,
    priced_hours double precision NOT NULL,
    unpriced_hours double precision NOT NULL
);


--
-- Name: usage_heartbeats; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.usage_heartbeats (
    environment text NOT NULL COLLATE pg_catalog."C",
    "time" timestamp with time zone NOT NULL
);


--
-- Name: usage_spans; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.usage_spans (
    pod uuid NOT NULL,
    start_time timestamp with time zone NOT NULL,
    end_time timestamp with time zone,
    vanished boolean NOT NULL,
    account uuid NOT NULL,
    cores double precision NOT NULL,
    memory_gib double precision NOT NULL,
    gpus double precision NOT NULL,
    usd_per_hour double precision,
    CONSTRAINT usage_spans_check CHECK ((end_time >= start_time))
);


--
-- Data for Name: audit; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.audit (seq, "time", project, environment, name, caller, refused, body) FROM stdin;
1	2026-12-31 16:09:14.864902+00	demo		demo	bootstrap	f	{"time":"2026-12-31T16:09:14.864902Z","caller":"bootstrap","method":"PutProject","project":"demo","name":"demo","code":"OK","message":"created","request_id":"ee712a66-c6e4-42cc-925a-a84451e69d8b"}
2	2026-12-31 16:09:14.936749+00		staging	staging	bootstrap	f	{"time":"2026-12-31T16:09:14.936749Z","caller":"bootstrap","method":"PutEnvironment","environment":"staging","name":"staging","code":"OK","message":"cluster.ca_certificate: none -> -----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIWwrVRdSnMVUwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGg, cluster.server: none -> https://127.0.0.1:33759, defaults.resources.cpu: none -> 50m, defaults.resources.memory: none -> 128Mi, gpu_types[\\"a100\\"].node_selector[\\"berth.dev/gpu-type\\"]: none -> a100, gpu_types[\\"a100\\"].resource: none -> nvidia.com/gpu, gpu_types[\\"a100\\"].tolerations[0].effect: none -> no_schedule, gpu_types[\\"a100\\"].tolerations[0].key: none -> berth.dev/sandbox-machine, gpu_types[\\"a100\\"].tolerations[0].operator: none -> exists, gpu_types[\\"t4\\"].node_selector[\\"nvidia.com/gpu.product\\"]: none -> Tesla-T4, gpu_types[\\"t4\\"].resource: none -> nvidia.com/gpu, gpu_types[\\"t4\\"].tolerations[0].effect: none -> no_schedule, gpu_types[\\"t4\\"].tolerations[0].key: none -> nvidia.com/gpu, gpu_types[\\"t4\\"].tolerations[0].operator: none -> exists, ingress.port: none -> 32793, labels[\\"tier\\"]: none -> staging, limits.cpu: none -> 8, limits.gpu: none -> 8, limits.memory: none -> 16Gi, limits.replicas: none -> 20, prices.cpu: none -> 0.03, prices.gpu: none -> 0.35, prices.memory_gib: none -> 0.004, prometheus.queries[\\"error_rate\\"]: none -> (sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container, prometheus.queries[\\"latency_p99\\"]: none -> histogram_quantile(0.99, sum by (le) (rate(http_server_request_duration_seconds_bucket{namespace=\\"$n, prometheus.url: none -> http://127.0.0.1:35227","request_id":"73844edb-eb36-419d-8ff3-755b2d745325"}
3	2026-12-31 16:09:14.987312+00		production	production	bootstrap	f	{"time":"2026-12-31T16:09:14.987312Z","caller":"bootstrap","method":"PutEnvironment","environment":"production","name":"production","code":"OK","message":"cluster.ca_certificate: none -> -----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIWwrVRdSnMVUwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGg, cluster.server: none -> https://127.0.0.1:33759, defaults.resources.cpu: none -> 50m, defaults.resources.memory: none -> 128Mi, gpu_types[\\"a100\\"].node_selector[\\"berth.dev/gpu-type\\"]: none -> a100, gpu_types[\\"a100\\"].resource: none -> nvidia.com/gpu, gpu_types[\\"a100\\"].tolerations[0].effect: none -> no_schedule, gpu_types[\\"a100\\"].tolerations[0].key: none -> berth.dev/sandbox-machine, gpu_types[\\"a100\\"].tolerations[0].operator: none -> exists, gpu_types[\\"t4\\"].node_selector[\\"nvidia.com/gpu.product\\"]: none -> Tesla-T4, gpu_types[\\"t4\\"].resource: none -> nvidia.com/gpu, gpu_types[\\"t4\\"].tolerations[0].effect: none -> no_schedule, gpu_types[\\"t4\\"].tolerations[0].key: none -> nvidia.com/gpu, gpu_types[\\"t4\\"].tolerations[0].operator: none -> exists, ingress.port: none -> 32793, labels[\\"tier\\"]: none -> production, limits.cpu: none -> 8, limits.gpu: none -> 8, limits.memory: none -> 16Gi, limits.replicas: none -> 20, prices.cpu: none -> 0.03, prices.gpu: none -> 0.35, prices.memory_gib: none -> 0.004, prometheus.queries[\\"error_rate\\"]: none -> (sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container, prometheus.queries[\\"latency_p99\\"]: none -> histogram_quantile(0.99, sum by (le) (rate(http_server_request_duration_seconds_bucket{namespace=\\"$n, prometheus.url: none -> http://127.0.0.1:35227","request_id":"58ed67d4-8c0d-4594-ada2-342262764b2c"}
4	2026-12-31 16:09:29.29237+00		lab	lab	bootstrap	f	{"time":"2026-12-31T16:09:29.292370Z","caller":"bootstrap","method":"PutEnvironment","environment":"lab","name":"lab","code":"OK","message":"cluster.ca_certificate: none -> -----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIWwrVRdSnMVUwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGg, cluster.server: none -> https://127.0.0.1:33759, defaults.max_replicas: none -> 3, defaults.resources.cpu: none -> 20m, defaults.resources.memory: none -> 64Mi, description: none -> Für Versuche, \\"quoted\\" and with a tab\\tin it, gpu_types[\\"t4\\"].resource: none -> nvidia.com/gpu, ingress.istio_gateway: none -> istio-system/public, labels[\\"tier\\"]: none -> lab, limits.cpu: none -> 4, limits.gpu: none -> 2, policy.registries.allow: none -> [\\"dev.local/*\\"], prices.cloud: none -> aws, prices.cpu: none -> 0.03, prices.gpu: none -> 0.35, prices.memory_gib: none -> 0.004, prometheus.queries[\\"up\\"]: none -> up{pod=~\\"$pods\\"}, prometheus.url: none -> http://127.0.0.1:35227","request_id":"aeecc56e-41ea-444f-87c6-33016c4565e2"}
5	2026-12-31 16:09:29.832077+00	risk		risk	bootstrap	f	{"time":"2026-12-31T16:09:29.832077Z","caller":"bootstrap","method":"PutProject","project":"risk","name":"risk","code":"OK","message":"description: none -> Credit risk, quotas[\\"-\\"].cpu: none -> 16, quotas[\\"-\\"].deployments: none -> 20, quotas[\\"-\\"].gpu: none -> 2, quotas[\\"-\\"].memory: none -> 32Gi","request_id":"ad643c3b-8e42-49bd-8d1b-958674c51d0b"}
6	2026-12-31 16:09:29.855209+00	risk		ada	bootstrap	f	{"time":"2026-12-31T16:09:29.855209Z","caller":"bootstrap","method":"PutMember","project":"risk","name":"ada","code":"OK","message":"project: none -> risk, role: none -> admin, user: none -> ada@example.com","request_id":"4d76cb0b-ff5d-4000-914c-9d461d41f433"}
7	2026-12-31 16:09:29.867174+00	risk		analysts	bootstrap	f	{"time":"2026-12-31T16:09:29.867174Z","caller":"bootstrap","method":"PutMember","project":"risk","name":"analysts","code":"OK","message":"environments: none -> [\\"lab\\"], group: none -> analysts, project: none -> risk, role: none -> viewer","request_id":"5acb2dc6-9070-4650-a540-b3153027a7f6"}
8	2026-12-31 16:09:29.888819+00			operator	bootstrap	f	{"time":"2026-12-31T16:09:29.888819Z","caller":"bootstrap","method":"CreateToken","name":"operator","code":"OK","message":"token operator, admin, for 2160h0m0s","request_id":"b46e8d8f-5296-426b-abbc-8b151b7207c1"}
9	2026-12-31 16:09:29.913834+00	risk	lab	ci	bootstrap	f	{"time":"2026-12-31T16:09:29.913834Z","caller":"bootstrap","method":"CreateToken","project":"risk","environment":"lab","name":"ci","code":"OK","message":"token ci, deployer, for 24h0m0s","request_id":"57e2e773-dd05-420c-91d0-0decab41e011"}
10	2026-12-31 16:09:29.937762+00	risk	lab	db	bootstrap	f	{"time":"2026-12-31T16:09:29.937762Z","caller":"bootstrap","method":"PutSecret","project":"risk","environment":"lab","name":"db","code":"OK","message":"version 1, with the keys password","request_id":"8dbd9100-3fa7-4fd5-8eee-73e3f288659c"}
11	2026-12-31 16:09:29.956377+00	risk	lab	db	bootstrap	f	{"time":"2026-12-31T16:09:29.956377Z","caller":"bootstrap","method":"PutSecret","project":"risk","environment":"lab","name":"db","code":"OK","message":"version 2, with the keys password, store","request_id":"e55d3df5-6bb0-45bc-ba90-d2fde35387ec"}
12	2026-12-31 16:09:30.18583+00	risk	lab	scorer	bootstrap	f	{"time":"2026-12-31T16:09:30.185830Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"scorer","code":"OK","message":"scorer created: revision 1 with image dev.local/hello:1","request_id":"9d45899e-802f-4c19-b191-5b5fb8aa0d11"}
13	2026-12-31 16:09:36.649134+00	risk	lab	scorer	bootstrap	f	{"time":"2026-12-31T16:09:36.649134Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"scorer","code":"OK","message":"scorer updated: revision 2 with image dev.local/hello:1","request_id":"1836a22b-5845-4e75-9ff9-20d2f4787cdb"}
14	2026-12-31 16:09:45.99186+00	risk	lab	features	bootstrap	f	{"time":"2026-12-31T16:09:45.991860Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"features","code":"OK","message":"features created: revision 1 with image dev.local/hello:1","request_id":"8846d172-3a05-44d8-9f9a-8939e02b4504"}
16	2026-12-31 16:09:55.751761+00	risk	lab	nightly	bootstrap	f	{"time":"2026-12-31T16:09:55.751761Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"nightly","code":"OK","message":"nightly created: revision 1 with image dev.local/busybox:1","request_id":"c89bfb11-d9d0-4cf1-84a6-ca16f289cbc8"}
18	2026-12-31 16:09:55.812831+00	risk	lab	nightly	bootstrap	f	{"time":"2026-12-31T16:09:55.812831Z","caller":"bootstrap","method":"PutRun","project":"risk","environment":"lab","name":"nightly","code":"OK","message":"nightly run_requested: run bad","request_id":"026d1497-d462-4a1a-a77f-f186d2394014"}
15	2026-12-31 16:09:55.73948+00	risk	lab	features	bootstrap	f	{"time":"2026-12-31T16:09:55.739480Z","caller":"bootstrap","method":"HoldDeployment","project":"risk","environment":"lab","name":"features","code":"OK","message":"features held","request_id":"07e7291a-b22b-4d81-8f6c-c457316e01f1"}
17	2026-12-31 16:09:55.789473+00	risk	lab	nightly	bootstrap	f	{"time":"2026-12-31T16:09:55.789473Z","caller":"bootstrap","method":"PutRun","project":"risk","environment":"lab","name":"nightly","code":"OK","message":"nightly run_requested: run good","request_id":"6a0caa9d-a8b4-4b6e-beed-2bdb28072c2f"}
19	2026-12-31 16:09:55.994295+00	risk	lab	nightly	bootstrap	f	{"time":"2026-12-31T16:09:55.994295Z","caller":"bootstrap","method":"PutRun","project":"risk","environment":"lab","name":"nightly","code":"OK","message":"nightly run_requested: run anywhere","request_id":"79487452-9fad-4c4c-9432-cc2d52a173ba"}
20	2026-12-31 16:10:08.429053+00	risk	lab	idle	bootstrap	f	{"time":"2026-12-31T16:10:08.429053Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"idle","code":"OK","message":"idle created: revision 1 with image dev.local/hello:1","request_id":"cfc96f75-4acd-4448-aba5-bd08ab6f71a4"}
21	2026-12-31 16:10:08.449191+00	risk	lab	idle	bootstrap	f	{"time":"2026-12-31T16:10:08.449191Z","caller":"bootstrap","method":"StopDeployment","project":"risk","environment":"lab","name":"idle","code":"OK","message":"idle stop_requested","request_id":"970bc0eb-3ded-4853-9285-7aa87239b27a"}
22	2026-12-31 16:10:08.463732+00	risk	lab	gone	bootstrap	f	{"time":"2026-12-31T16:10:08.463732Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"gone","code":"OK","message":"gone created: revision 1 with image dev.local/hello:1","request_id":"5df9b95f-3fc8-48d7-aecd-8d888212fd6b"}
23	2026-12-31 16:10:09.000316+00	risk	lab	gone	bootstrap	f	{"time":"2026-12-31T16:10:09.000316Z","caller":"bootstrap","method":"DeleteDeployment","project":"risk","environment":"lab","name":"gone","code":"OK","message":"gone delete_requested","request_id":"4e87c460-1a76-46bb-ac2f-b77decf8669d"}
\.


--
-- Data for Name: deployments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deployments (uid, project, environment, name, kind, generation, revision, labels, spec, status, phase, settled, delete_volumes, create_time, update_time, next_run_time, stopped, overrides, runtime, held, delete_orphan, observed_generation, kept, trace, managed_by, expire_after, expire_time) FROM stdin;
ed8b606b-ed78-4280-bed0-ef1fdee66f57	risk	lab	features	stateful	2	1	{}	{"image":"dev.local/hello:1","resources":{"gpu":1,"gpu_type":"t4"},"volumes":[{"name":"data","mount_path":"/data","size":"1Gi"}],"stateful":{"ports":[{"name":"http","port":80,"target_port":8080}]}}	{"phase":"ready","settled":true,"url":"http://features.risk-lab.svc:80","namespace":"risk-lab","observed_generation":2,"serving_revision":1,"replicas":1,"ready_replicas":1,"conditions":[{"type":"applied","status":true,"transition_time":"2026-12-31T16:09:46.006438213Z"},{"type":"available","status":true,"transition_time":"2026-12-31T16:09:55.374495558Z"}]}	ready	t	f	2026-12-31 16:09:45.99186+00	2026-12-31 16:09:55.73948+00	\N	f	\N		t	f	2	f		\N		\N
c0365e21-4e01-4d90-9bb5-2d5fd342628b	risk	lab	nightly	job	1	1	{}	{"image":"dev.local/busybox:1","command":["sh","-c","printf \\"one\\\\ntwo \\\\000 three\\\\n\\"; exit $CODE"],"env":{"CODE":"0"},"secret_files":{"/etc/store":{"secret":"db","key":"store"}},"job":{"ttl":"0s","schedule":"30 2 29 2 *","time_zone":"Europe/Berlin"}}	{"phase":"ready","settled":true,"namespace":"risk-lab","observed_generation":1,"run":"anywhere","conditions":[{"type":"applied","status":true,"transition_time":"2026-12-31T16:09:55.767757747Z"}],"next_run_time":"2028-02-29T01:30:00Z"}	ready	t	f	2026-12-31 16:09:55.751761+00	2026-12-31 16:09:55.751761+00	2028-02-29 01:30:00+00	f	\N		f	f	1	f		\N		\N
5e981888-91c3-4ce5-8c0b-c6f3078f28ec	risk	lab	scorer	service	2	2	{"team": "risk"}	{"image":"dev.local/hello:1","env":{"GREETING":"grüß $(you)"},"resources":{"memory":"0.1Gi"},"probes":{"readiness":{"path":"/healthz","period":"1s"}},"secret_env":{"DB_PASSWORD":{"secret":"db","key":"password"}},"files":{"/etc/app/config.yaml":"threshold: 0.8\\n"},"rollout":{"guard":{"steps":[50],"step_duration":"1s","gates":[{"name":"up","min":1}],"period":"1s"}},"route":{"host":"scorer.example.com"},"pod_overrides":{"metadata":{"annotations":{"example.com/owner":"ada"}}},"service":{"min_replicas":1,"autoscaling":{"metric":"rps","target":7.5}}}	{"phase":"ready","settled":true,"url":"http://scorer.risk-lab.localhost","namespace":"risk-lab","observed_generation":2,"serving_revision":2,"replicas":1,"ready_replicas":1,"conditions":[{"type":"applied","status":true,"transition_time":"2026-12-31T16:09:45.258266740Z"},{"type":"available","status":true,"transition_time":"2026-12-31T16:09:35.534251918Z"}],"traffic":[{"revision":2,"percent":100}],"rollout":{"phase":"succeeded","baseline_revision":1,"step":2,"step_count":2,"percent":100,"step_time":"2026-12-31T16:09:44.232763066Z","gates":[{"name":"up","result":"passed","value":1,"message":"1 is within the min of 1","query":"up{pod=~\\"scorer-2-7635e-deployment-65bfb4b8cf-2gbs5\\"}"}],"check_time":"2026-12-31T16:09:45.239680188Z"}}	ready	t	f	2026-12-31 16:09:30.18583+00	2026-12-31 16:09:36.649134+00	\N	f	{"env":{"MODE":"lab"}}	knative	f	f	2	f		terraform	720h	2027-01-30 16:09:36.649134+00
a7d1d00e-fcc2-44d9-8723-e0c2731c0f53	risk	lab	idle	job	2	1	{}	{"image":"dev.local/hello:1","job":{"trigger":"manual"}}	{"phase":"stopped","settled":true,"namespace":"risk-lab","observed_generation":2,"conditions":[{"type":"applied","status":true,"transition_time":"2026-12-31T16:10:08.455432761Z"}]}	stopped	t	f	2026-12-31 16:10:08.429053+00	2026-12-31 16:10:08.449191+00	\N	t	\N		f	f	2	f		\N		\N
\.


--
-- Data for Name: environments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.environments (name, uid, generation, cluster, body, credentials, status, create_time, update_time, stamp) FROM stdin;
production	f35668be-38d9-488e-9a04-c5057ce6c75a	1	https://127.0.0.1:33759	{"name":"production","cluster":{"server":"https://127.0.0.1:33759","ca_certificate":"-----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIWwrVRdSnMVUwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGgtc2FuZGJveDAeFw0yNjEyMzExNjA4MTBaFw0zNjEyMjgxNjA4MTBaMBgx\\nFjAUBgNVBAMTDWJlcnRoLXNhbmRib3gwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNC\\nAAQfSV4LuPf8VbSqTOTT/XWewIUtXSsi0yfyNv5B4d7+ktXe5rMlHjSAftSP4amI\\nvjsCNh9n08P7fy7ZTNC9WPvKo1wwWjAOBgNVHQ8BAf8EBAMCAqQwDwYDVR0TAQH/\\nBAUwAwEB/zAdBgNVHQ4EFgQUu92Kfm2d8W7+fXuc9ChXAdkPvrQwGAYDVR0RBBEw\\nD4INYmVydGgtc2FuZGJveDAKBggqhkjOPQQDAgNJADBGAiEAs9fbK0uNCYbF38Hu\\nRwsbhpM88JSwqwvCnucpWKkZPhICIQCFPTgJCUEqsKiyf06QyZdfTElYe76DsSPP\\n6cipMUXL9A==\\n-----END CERTIFICATE-----\\n"},"ingress":{"port":32793},"defaults":{"resources":{"cpu":"50m","memory":"128Mi"}},"limits":{"cpu":"8","memory":"16Gi","gpu":8,"replicas":20},"gpu_types":{"a100":{"resource":"nvidia.com/gpu","node_selector":{"berth.dev/gpu-type":"a100"},"tolerations":[{"key":"berth.dev/sandbox-machine","operator":"exists","effect":"no_schedule"}]},"t4":{"resource":"nvidia.com/gpu","node_selector":{"nvidia.com/gpu.product":"Tesla-T4"},"tolerations":[{"key":"nvidia.com/gpu","operator":"exists","effect":"no_schedule"}]}},"labels":{"tier":"production"},"prometheus":{"url":"http://127.0.0.1:35227","queries":{"error_rate":"(sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\", http_response_status_code=~\\"5..\\"}[$window])) or vector(0)) / sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\"}[$window]))","latency_p99":"histogram_quantile(0.99, sum by (le) (rate(http_server_request_duration_seconds_bucket{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\"}[$window])))"}},"prices":{"cpu":0.03,"memory_gib":0.004,"gpu":0.35}}	\\x2019f5fb85117181bd213207b56f7d1cb31113b19e99b6d69e50228af34428d195313d699980d075e33500d9d70956e768e4b91eef5280421a7d4c3a57a092e32831655bba7a396754abd301836d	{"reachable":true,"transition_time":"2026-12-31T16:09:15.348656932Z","capabilities":{"kubernetes_version":"v1.34.3","knative":{"features":["kubernetes.containerspec-addcapabilities","kubernetes.podspec-affinity","kubernetes.podspec-fieldref","kubernetes.podspec-init-containers","kubernetes.podspec-nodeselector","kubernetes.podspec-persistent-volume-claim","kubernetes.podspec-persistent-volume-write","kubernetes.podspec-priorityclassname","kubernetes.podspec-runtimeclassname","kubernetes.podspec-schedulername","kubernetes.podspec-securitycontext","kubernetes.podspec-tolerations","kubernetes.podspec-topologyspreadconstraints","kubernetes.podspec-volumes-emptydir","multi-container","multi-container-probing"],"hpa":true,"zero_initial_scale":true},"resource_metrics":true,"storage_classes":[{"name":"local-path","is_default":true}],"extended_resources":{"nvidia.com/gpu":4},"istio":true}}	2026-12-31 16:09:14.980565+00	2026-12-31 16:09:14.980565+00	2026-12-31 16:09:14.962588+00
staging	99d23ecd-2dbd-41c3-a88f-511c0d220533	1	https://127.0.0.1:33759	{"name":"staging","cluster":{"server":"https://127.0.0.1:33759","ca_certificate":"-----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIWwrVRdSnMVUwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGgtc2FuZGJveDAeFw0yNjEyMzExNjA4MTBaFw0zNjEyMjgxNjA4MTBaMBgx\\nFjAUBgNVBAMTDWJlcnRoLXNhbmRib3gwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNC\\nAAQfSV4LuPf8VbSqTOTT/XWewIUtXSsi0yfyNv5B4d7+ktXe5rMlHjSAftSP4amI\\nvjsCNh9n08P7fy7ZTNC9WPvKo1wwWjAOBgNVHQ8BAf8EBAMCAqQwDwYDVR0TAQH/\\nBAUwAwEB/zAdBgNVHQ4EFgQUu92Kfm2d8W7+fXuc9ChXAdkPvrQwGAYDVR0RBBEw\\nD4INYmVydGgtc2FuZGJveDAKBggqhkjOPQQDAgNJADBGAiEAs9fbK0uNCYbF38Hu\\nRwsbhpM88JSwqwvCnucpWKkZPhICIQCFPTgJCUEqsKiyf06QyZdfTElYe76DsSPP\\n6cipMUXL9A==\\n-----END CERTIFICATE-----\\n"},"ingress":{"port":32793},"defaults":{"resources":{"cpu":"50m","memory":"128Mi"}},"limits":{"cpu":"8","memory":"16Gi","gpu":8,"replicas":20},"gpu_types":{"a100":{"resource":"nvidia.com/gpu","node_selector":{"berth.dev/gpu-type":"a100"},"tolerations":[{"key":"berth.dev/sandbox-machine","operator":"exists","effect":"no_schedule"}]},"t4":{"resource":"nvidia.com/gpu","node_selector":{"nvidia.com/gpu.product":"Tesla-T4"},"tolerations":[{"key":"nvidia.com/gpu","operator":"exists","effect":"no_schedule"}]}},"labels":{"tier":"staging"},"prometheus":{"url":"http://127.0.0.1:35227","queries":{"error_rate":"(sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\", http_response_status_code=~\\"5..\\"}[$window])) or vector(0)) / sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\"}[$window]))","latency_p99":"histogram_quantile(0.99, sum by (le) (rate(http_server_request_duration_seconds_bucket{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\"}[$window])))"}},"prices":{"cpu":0.03,"memory_gib":0.004,"gpu":0.35}}	\\xe0b20bf19603d60540cf4aab8ed152a97fee0407a65310c12613f89d860c74ff5b43abc0986c2a539ccb077a9f52f8d48fb45cffa42a56c6dcca2d3b29a6bebd1b3725ab56abc210d059c21317d3	{"reachable":true,"transition_time":"2026-12-31T16:09:15.351754185Z","capabilities":{"kubernetes_version":"v1.34.3","knative":{"features":["kubernetes.containerspec-addcapabilities","kubernetes.podspec-affinity","kubernetes.podspec-fieldref","kubernetes.podspec-init-containers","kubernetes.podspec-nodeselector","kubernetes.podspec-persistent-volume-claim","kubernetes.podspec-persistent-volume-write","kubernetes.podspec-priorityclassname","kubernetes.podspec-runtimeclassname","kubernetes.podspec-schedulername","kubernetes.podspec-securitycontext","kubernetes.podspec-tolerations","kubernetes.podspec-topologyspreadconstraints","kubernetes.podspec-volumes-emptydir","multi-container","multi-container-probing"],"hpa":true,"zero_initial_scale":true},"resource_metrics":true,"storage_classes":[{"name":"local-path","is_default":true}],"extended_resources":{"nvidia.com/gpu":4},"istio":true}}	2026-12-31 16:09:14.92554+00	2026-12-31 16:09:14.92554+00	2026-12-31 16:09:14.919281+00
lab	1a803a08-737d-4b51-979f-4d84df487999	1	https://127.0.0.1:33759	{"name":"lab","description":"Für Versuche, \\"quoted\\" and with a tab\\tin it","cluster":{"server":"https://127.0.0.1:33759","ca_certificate":"-----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIWwrVRdSnMVUwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGgtc2FuZGJveDAeFw0yNjEyMzExNjA4MTBaFw0zNjEyMjgxNjA4MTBaMBgx\\nFjAUBgNVBAMTDWJlcnRoLXNhbmRib3gwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNC\\nAAQfSV4LuPf8VbSqTOTT/XWewIUtXSsi0yfyNv5B4d7+ktXe5rMlHjSAftSP4amI\\nvjsCNh9n08P7fy7ZTNC9WPvKo1wwWjAOBgNVHQ8BAf8EBAMCAqQwDwYDVR0TAQH/\\nBAUwAwEB/zAdBgNVHQ4EFgQUu92Kfm2d8W7+fXuc9ChXAdkPvrQwGAYDVR0RBBEw\\nD4INYmVydGgtc2FuZGJveDAKBggqhkjOPQQDAgNJADBGAiEAs9fbK0uNCYbF38Hu\\nRwsbhpM88JSwqwvCnucpWKkZPhICIQCFPTgJCUEqsKiyf06QyZdfTElYe76DsSPP\\n6cipMUXL9A==\\n-----END CERTIFICATE-----\\n"},"ingress":{"istio_gateway":"istio-system/public"},"defaults":{"resources":{"cpu":"20m","memory":"64Mi"},"max_replicas":3},"limits":{"cpu":"4","gpu":2},"gpu_types":{"t4":{"resource":"nvidia.com/gpu"}},"policy":{"registries":{"allow":["dev.local/*"]}},"labels":{"tier":"lab"},"prometheus":{"url":"http://127.0.0.1:35227","queries":{"up":"up{pod=~\\"$pods\\"}"}},"prices":{"cloud":"aws","cpu":0.03,"memory_gib":0.004,"gpu":0.35}}	\\x32716b3a8bdbf15d3e7ec83f53d4de9046239d1e663c8b1f33165c07463c9f404640964b80d60049bc1d2b6ef960d4535a82d0f08059bdad5c2e24451834bcb3f9dcdbfb69f3e1bed99bc4c9fbde56c6f35cfeec3eb1ac067c6aabc84cf1eea21e03224fbd7d43dc3e8b	{"reachable":true,"transition_time":"2026-12-31T16:09:29.482926187Z","capabilities":{"kubernetes_version":"v1.34.3","knative":{"features":["kubernetes.containerspec-addcapabilities","kubernetes.podspec-affinity","kubernetes.podspec-fieldref","kubernetes.podspec-init-containers","kubernetes.podspec-nodeselector","kubernetes.podspec-persistent-volume-claim","kubernetes.podspec-persistent-volume-write","kubernetes.podspec-priorityclassname","kubernetes.podspec-runtimeclassname","kubernetes.podspec-schedulername","kubernetes.podspec-securitycontext","kubernetes.podspec-tolerations","kubernetes.podspec-topologyspreadconstraints","kubernetes.podspec-volumes-emptydir","multi-container","multi-container-probing"],"hpa":true,"zero_initial_scale":true},"resource_metrics":true,"storage_classes":[{"name":"local-path","is_default":true}],"extended_resources":{"nvidia.com/gpu":4},"istio":true}}	2026-12-31 16:09:29.289343+00	2026-12-31 16:09:29.289343+00	2026-12-31 16:10:09.076682+00
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.events (seq, project, environment, deployment, deployment_uid, body, "time") FROM stdin;
1	risk	lab	scorer	5e981888-91c3-4ce5-8c0b-c6f3078f28ec	{"type":"created","message":"revision 1 with image dev.local/hello:1","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:09:30.185830Z"}	2026-12-31 16:09:30.180046+00
2	risk	lab	scorer	5e981888-91c3-4ce5-8c0b-c6f3078f28ec	{"type":"deploying","message":"0 of 1 new replicas are ready","revision":1,"create_time":"2026-12-31T16:09:30.208661635Z"}	2026-12-31 16:09:30.545483+00
3	risk	lab	scorer	5e981888-91c3-4ce5-8c0b-c6f3078f28ec	{"type":"ready","revision":1,"create_time":"2026-12-31T16:09:36.258319732Z"}	2026-12-31 16:09:36.259575+00
4	risk	lab	scorer	5e981888-91c3-4ce5-8c0b-c6f3078f28ec	{"type":"updated","message":"revision 2 with image dev.local/hello:1","revision":2,"author":"bootstrap","create_time":"2026-12-31T16:09:36.649134Z"}	2026-12-31 16:09:36.64336+00
5	risk	lab	scorer	5e981888-91c3-4ce5-8c0b-c6f3078f28ec	{"type":"deploying","message":"starting step 1 of 2 (50% of requests): 0 of 1 new replicas are ready","revision":2,"create_time":"2026-12-31T16:09:36.702204124Z"}	2026-12-31 16:09:36.963796+00
6	risk	lab	scorer	5e981888-91c3-4ce5-8c0b-c6f3078f28ec	{"type":"rollout","message":"starting step 2 of 2 (100% of requests); gate up passed: 1 is within the min of 1","revision":2,"create_time":"2026-12-31T16:09:43.406635781Z"}	2026-12-31 16:09:43.429764+00
7	risk	lab	scorer	5e981888-91c3-4ce5-8c0b-c6f3078f28ec	{"type":"rollout","message":"every step has passed; gate up passed: 1 is within the min of 1","revision":2,"create_time":"2026-12-31T16:09:45.239680188Z"}	2026-12-31 16:09:45.250774+00
8	risk	lab	scorer	5e981888-91c3-4ce5-8c0b-c6f3078f28ec	{"type":"ready","revision":2,"create_time":"2026-12-31T16:09:45.713792442Z"}	2026-12-31 16:09:45.71681+00
9	risk	lab	features	ed8b606b-ed78-4280-bed0-ef1fdee66f57	{"type":"created","message":"revision 1 with image dev.local/hello:1","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:09:45.991860Z"}	2026-12-31 16:09:45.987568+00
10	risk	lab	features	ed8b606b-ed78-4280-bed0-ef1fdee66f57	{"type":"deploying","message":"0 of 1 replicas are ready and up to date","revision":1,"create_time":"2026-12-31T16:09:46.006438213Z"}	2026-12-31 16:09:46.201046+00
11	risk	lab	features	ed8b606b-ed78-4280-bed0-ef1fdee66f57	{"type":"ready","revision":1,"create_time":"2026-12-31T16:09:55.374495558Z"}	2026-12-31 16:09:55.375849+00
12	risk	lab	features	ed8b606b-ed78-4280-bed0-ef1fdee66f57	{"type":"held","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:09:55.739480Z"}	2026-12-31 16:09:55.735632+00
13	risk	lab	nightly	c0365e21-4e01-4d90-9bb5-2d5fd342628b	{"type":"created","message":"revision 1 with image dev.local/busybox:1","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:09:55.751761Z"}	2026-12-31 16:09:55.747983+00
14	risk	lab	nightly	c0365e21-4e01-4d90-9bb5-2d5fd342628b	{"type":"ready","revision":1,"create_time":"2026-12-31T16:09:55.767757747Z"}	2026-12-31 16:09:55.778047+00
15	risk	lab	nightly	c0365e21-4e01-4d90-9bb5-2d5fd342628b	{"type":"run_requested","message":"run good","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:09:55.789473Z"}	2026-12-31 16:09:55.777872+00
16	risk	lab	nightly	c0365e21-4e01-4d90-9bb5-2d5fd342628b	{"type":"run_requested","message":"run bad","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:09:55.812831Z"}	2026-12-31 16:09:55.800494+00
17	risk	lab	nightly	c0365e21-4e01-4d90-9bb5-2d5fd342628b	{"type":"run_requested","message":"run anywhere","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:09:55.994295Z"}	2026-12-31 16:09:55.976364+00
18	risk	lab	idle	a7d1d00e-fcc2-44d9-8723-e0c2731c0f53	{"type":"created","message":"revision 1 with image dev.local/hello:1","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:10:08.429053Z"}	2026-12-31 16:10:08.426976+00
19	risk	lab	idle	a7d1d00e-fcc2-44d9-8723-e0c2731c0f53	{"type":"ready","revision":1,"create_time":"2026-12-31T16:10:08.439421633Z"}	2026-12-31 16:10:08.441306+00
20	risk	lab	idle	a7d1d00e-fcc2-44d9-8723-e0c2731c0f53	{"type":"stop_requested","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:10:08.449191Z"}	2026-12-31 16:10:08.447221+00
21	risk	lab	gone	07f9ac9b-0505-47d7-ba84-348d5da33187	{"type":"created","message":"revision 1 with image dev.local/hello:1","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:10:08.463732Z"}	2026-12-31 16:10:08.462402+00
22	risk	lab	gone	07f9ac9b-0505-47d7-ba84-348d5da33187	{"type":"deploying","message":"0 of 0 replicas are ready and up to date","revision":1,"create_time":"2026-12-31T16:10:08.469562033Z"}	2026-12-31 16:10:08.531904+00
23	risk	lab	gone	07f9ac9b-0505-47d7-ba84-348d5da33187	{"type":"ready","revision":1,"create_time":"2026-12-31T16:10:08.553187187Z"}	2026-12-31 16:10:08.557205+00
24	risk	lab	gone	07f9ac9b-0505-47d7-ba84-348d5da33187	{"type":"delete_requested","revision":1,"author":"bootstrap","create_time":"2026-12-31T16:10:09.000316Z"}	2026-12-31 16:10:08.996004+00
25	risk	lab	gone	07f9ac9b-0505-47d7-ba84-348d5da33187	{"type":"deleted","revision":1,"create_time":"2026-12-31T16:10:09.146978123Z"}	2026-12-31 16:10:09.222159+00
\.


--
-- Data for Name: installation; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.installation (singleton, id, key_check) FROM stdin;
t	5b1f3dba-66cb-4be5-b0ed-2c7a7a6b397c	\\x2795c8e82c2e584ee91f9d81037d4d569a38716332c64994ceca652935ca37a1a84cceddde1baf4c03d366bfb8c1fe
\.


--
-- Data for Name: leases; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.leases (environment, holder, expire_time) FROM stdin;
lab	4USFFHBYRRLCRMNWUQV2WWF65K	2026-12-31 16:10:18.435659+00
production	4USFFHBYRRLCRMNWUQV2WWF65K	2026-12-31 16:10:18.435659+00
staging	4USFFHBYRRLCRMNWUQV2WWF65K	2026-12-31 16:10:18.435659+00
\.


--
-- Data for Name: members; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.members (project, name, uid, generation, subject, body, create_time, update_time) FROM stdin;
risk	ada	a1d61ef8-2ebc-469a-880f-1b359ff2c6fb	1	user:ada@example.com	{"name":"ada","project":"risk","user":"ada@example.com","role":"admin"}	2026-12-31 16:09:29.852427+00	2026-12-31 16:09:29.852427+00
risk	analysts	8ec90194-cd4e-410e-927f-91b939eefe82	1	group:analysts	{"name":"analysts","project":"risk","group":"analysts","role":"viewer","environments":["lab"]}	2026-12-31 16:09:29.866023+00	2026-12-31 16:09:29.866023+00
\.


--
-- Data for Name: namespaces; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.namespaces (project, environment, cluster, name) FROM stdin;
risk	lab	https://127.0.0.1:33759	risk-lab
\.


--
-- Data for Name: projects; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.projects (name, uid, generation, body, create_time, update_time) FROM stdin;
demo	9442213d-4925-4707-96b9-6d419da811f8	1	{"name":"demo"}	2026-12-31 16:09:14.86139+00	2026-12-31 16:09:14.86139+00
risk	13d59fbc-76da-46f8-8616-be941ce41cee	1	{"name":"risk","description":"Credit risk","quotas":{"-":{"cpu":"16","memory":"32Gi","gpu":2,"deployments":20}}}	2026-12-31 16:09:29.831217+00	2026-12-31 16:09:29.831217+00
\.


--
-- Data for Name: reservations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reservations (deployment_uid, run_id, millicores, memory, milligpus) FROM stdin;
5e981888-91c3-4ce5-8c0b-c6f3078f28ec		270	845571690	0
ed8b606b-ed78-4280-bed0-ef1fdee66f57		20	67108864	1000
a7d1d00e-fcc2-44d9-8723-e0c2731c0f53		0	0	0
\.


--
-- Data for Name: revisions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.revisions (deployment_uid, number, body, outcome, image_digests, rollout) FROM stdin;
5e981888-91c3-4ce5-8c0b-c6f3078f28ec	1	{"number":1,"spec":{"image":"dev.local/hello:1","resources":{"cpu":"20m","memory":"64Mi","memory_limit":"64Mi"},"progress_deadline":"10m","rollout":{"strategy":"surge"},"service":{"port":8080,"protocol":"http","visibility":"public","min_replicas":1,"max_replicas":3,"initial_replicas":1,"autoscaling":{"metric":"concurrency","target":100}}},"author":"bootstrap","create_time":"2026-12-31T16:09:30.185830Z","written_spec":{"image":"dev.local/hello:1","service":{"min_replicas":1}}}	ready	\N	\N
a7d1d00e-fcc2-44d9-8723-e0c2731c0f53	1	{"number":1,"spec":{"image":"dev.local/hello:1","resources":{"cpu":"20m","memory":"64Mi","memory_limit":"64Mi"},"job":{"completions":1,"parallelism":1,"retries":0,"ttl":"24h","trigger":"manual","max_concurrent_runs":10}},"author":"bootstrap","create_time":"2026-12-31T16:10:08.429053Z","written_spec":{"image":"dev.local/hello:1","job":{"trigger":"manual"}}}	ready	\N	\N
5e981888-91c3-4ce5-8c0b-c6f3078f28ec	2	{"number":2,"spec":{"image":"dev.local/hello:1","env":{"GREETING":"grüß $(you)","MODE":"lab"},"resources":{"cpu":"20m","memory":"0.1Gi","memory_limit":"0.1Gi"},"probes":{"readiness":{"path":"/healthz","port":8080,"period":"1s","timeout":"1s","failure_threshold":3}},"progress_deadline":"10m","secret_env":{"DB_PASSWORD":{"secret":"db","key":"password"}},"files":{"/etc/app/config.yaml":"threshold: 0.8\\n"},"rollout":{"strategy":"surge","guard":{"steps":[50,100],"step_duration":"1s","gates":[{"name":"up","query":"up{pod=~\\"$pods\\"}","min":1,"failure_threshold":2}],"max_restarts":0,"approval":"none","gate_deadline":"10m","period":"1s"}},"route":{"host":"scorer.example.com","gateway":"istio-system/public","prefixes":["/"],"backends":[{"percent":100}]},"pod_overrides":{"metadata":{"annotations":{"example.com/owner":"ada"}}},"service":{"port":8080,"protocol":"http","visibility":"public","min_replicas":1,"max_replicas":3,"initial_replicas":1,"autoscaling":{"metric":"rps","target":7.5}}},"labels":{"team":"risk"},"author":"bootstrap","create_time":"2026-12-31T16:09:36.649134Z","secrets":{"db":{"version":2,"id":"cbb33f0a-9cdd-4dfc-ae7e-e0e651753b25"}},"written_spec":{"image":"dev.local/hello:1","env":{"GREETING":"grüß $(you)"},"resources":{"memory":"0.1Gi"},"probes":{"readiness":{"path":"/healthz","period":"1s"}},"secret_env":{"DB_PASSWORD":{"secret":"db","key":"password"}},"files":{"/etc/app/config.yaml":"threshold: 0.8\\n"},"rollout":{"guard":{"steps":[50],"step_duration":"1s","gates":[{"name":"up","min":1}],"period":"1s"}},"route":{"host":"scorer.example.com"},"pod_overrides":{"metadata":{"annotations":{"example.com/owner":"ada"}}},"service":{"min_replicas":1,"autoscaling":{"metric":"rps","target":7.5}}},"written_overrides":{"env":{"MODE":"lab"}},"ingress":{"knative_gateway":"knative-local-gateway.istio-system.svc.cluster.local"},"baseline":{"number":1,"spec":{"image":"dev.local/hello:1","resources":{"cpu":"20m","memory":"64Mi","memory_limit":"64Mi"},"progress_deadline":"10m","rollout":{"strategy":"surge"},"service":{"port":8080,"protocol":"http","visibility":"public","min_replicas":1,"max_replicas":3,"initial_replicas":1,"autoscaling":{"metric":"concurrency","target":100}}},"outcome":"ready"},"rollout":{"phase":"progressing","baseline_revision":1,"step":1,"step_count":2,"percent":50}}	ready	\N	{"phase":"succeeded","baseline_revision":1,"step":2,"step_count":2,"percent":100,"step_time":"2026-12-31T16:09:44.232763066Z","gates":[{"name":"up","result":"passed","value":1,"message":"1 is within the min of 1","query":"up{pod=~\\"scorer-2-7635e-deployment-65bfb4b8cf-2gbs5\\"}"}],"check_time":"2026-12-31T16:09:45.239680188Z"}
ed8b606b-ed78-4280-bed0-ef1fdee66f57	1	{"number":1,"spec":{"image":"dev.local/hello:1","resources":{"cpu":"20m","memory":"64Mi","memory_limit":"64Mi","gpu":1,"gpu_type":"t4"},"volumes":[{"name":"data","mount_path":"/data","size":"1Gi","access_mode":"read_write_once"}],"progress_deadline":"10m","rollout":{"strategy":"rolling"},"stateful":{"replicas":1,"ports":[{"name":"http","port":80,"target_port":8080,"protocol":"tcp"}]}},"gpu_type":{"resource":"nvidia.com/gpu"},"author":"bootstrap","create_time":"2026-12-31T16:09:45.991860Z","written_spec":{"image":"dev.local/hello:1","resources":{"gpu":1,"gpu_type":"t4"},"volumes":[{"name":"data","mount_path":"/data","size":"1Gi"}],"stateful":{"ports":[{"name":"http","port":80,"target_port":8080}]}}}	ready	\N	\N
c0365e21-4e01-4d90-9bb5-2d5fd342628b	1	{"number":1,"spec":{"image":"dev.local/busybox:1","command":["sh","-c","printf \\"one\\\\ntwo \\\\000 three\\\\n\\"; exit $CODE"],"env":{"CODE":"0"},"resources":{"cpu":"20m","memory":"64Mi","memory_limit":"64Mi"},"secret_files":{"/etc/store":{"secret":"db","key":"store"}},"job":{"completions":1,"parallelism":1,"retries":0,"ttl":"0s","trigger":"schedule","schedule":"30 2 29 2 *","time_zone":"Europe/Berlin","max_concurrent_runs":1}},"author":"bootstrap","create_time":"2026-12-31T16:09:55.751761Z","secrets":{"db":{"version":2,"id":"cbb33f0a-9cdd-4dfc-ae7e-e0e651753b25"}},"written_spec":{"image":"dev.local/busybox:1","command":["sh","-c","printf \\"one\\\\ntwo \\\\000 three\\\\n\\"; exit $CODE"],"env":{"CODE":"0"},"secret_files":{"/etc/store":{"secret":"db","key":"store"}},"job":{"ttl":"0s","schedule":"30 2 29 2 *","time_zone":"Europe/Berlin"}}}	ready	\N	\N
\.


--
-- Data for Name: routes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.routes (deployment_uid, host, gateway, prefixes, backends) FROM stdin;
5e981888-91c3-4ce5-8c0b-c6f3078f28ec	scorer.example.com	istio-system/public	["/"]	[]
\.


--
-- Data for Name: run_logs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.run_logs (deployment_uid, run_id, line, body) FROM stdin;
c0365e21-4e01-4d90-9bb5-2d5fd342628b	good	0	{"pod":"nightly-c29e4b3b-bsdkn","container":"main","time":"2026-12-31T16:09:57.171593167Z","text":"one"}
c0365e21-4e01-4d90-9bb5-2d5fd342628b	good	1	{"pod":"nightly-c29e4b3b-bsdkn","container":"main","time":"2026-12-31T16:09:57.171623745Z","text":"two \\u0000 three"}
c0365e21-4e01-4d90-9bb5-2d5fd342628b	bad	0	{"pod":"nightly-b0b56026-kxr6k","container":"main","time":"2026-12-31T16:10:01.238037641Z","text":"one"}
c0365e21-4e01-4d90-9bb5-2d5fd342628b	bad	1	{"pod":"nightly-b0b56026-kxr6k","container":"main","time":"2026-12-31T16:10:01.238066735Z","text":"two \\u0000 three"}
c0365e21-4e01-4d90-9bb5-2d5fd342628b	anywhere	0	{"pod":"nightly-1f4ed193-wv8d9","container":"main","time":"2026-12-31T16:10:05.106916990Z","text":"one"}
c0365e21-4e01-4d90-9bb5-2d5fd342628b	anywhere	1	{"pod":"nightly-1f4ed193-wv8d9","container":"main","time":"2026-12-31T16:10:05.106963507Z","text":"two \\u0000 three"}
\.


--
-- Data for Name: runs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.runs (deployment_uid, id, seq, body, object_uid, released, remove_time, removed, cancelled_by, revision, moving_to, moved) FROM stdin;
c0365e21-4e01-4d90-9bb5-2d5fd342628b	bad	2	{"id":"bad","revision":1,"author":"bootstrap","status":{"phase":"failed","settled":true,"reason":"crash","message":"the container exits with code 3","last_log_lines":["one","two \\u0000 three"],"exit_code":3,"failed_pods":1,"start_time":"2026-12-31T16:10:01Z","finish_time":"2026-12-31T16:10:03Z"},"create_time":"2026-12-31T16:09:55.812831Z","env":{"CODE":"3"},"trigger":"manual","secrets":{"db":{"version":2,"id":"cbb33f0a-9cdd-4dfc-ae7e-e0e651753b25"}},"environment":"lab"}	f2ffed03-c04e-4327-a34a-6c35609a0009	t	2026-12-31 16:10:03+00	t		1		f
c0365e21-4e01-4d90-9bb5-2d5fd342628b	good	1	{"id":"good","revision":1,"author":"bootstrap","status":{"phase":"succeeded","settled":true,"succeeded_pods":1,"start_time":"2026-12-31T16:09:57Z","finish_time":"2026-12-31T16:09:59Z"},"create_time":"2026-12-31T16:09:55.789473Z","trigger":"manual","secrets":{"db":{"version":2,"id":"cbb33f0a-9cdd-4dfc-ae7e-e0e651753b25"}},"environment":"lab"}	e51e9e42-845b-43a9-a274-d88bd17bd014	t	2026-12-31 16:09:59+00	t		1		f
c0365e21-4e01-4d90-9bb5-2d5fd342628b	anywhere	3	{"id":"anywhere","revision":1,"author":"bootstrap","status":{"phase":"succeeded","settled":true,"succeeded_pods":1,"start_time":"2026-12-31T16:10:05Z","finish_time":"2026-12-31T16:10:07Z"},"create_time":"2026-12-31T16:09:55.994295Z","trigger":"manual","secrets":{"db":{"version":2,"id":"cbb33f0a-9cdd-4dfc-ae7e-e0e651753b25"}},"environment":"lab","placement":{"label_selector":"tier=lab","prefer":"cheapest","message":"lab has no room for it yet, and is the only candidate","candidates":[{"environment":"lab","verdict":"later","message":"it would wait for its turn, as max_concurrent_runs is 1","fit":{"verdict":"now","message":"there is room for 1 pod","pods":1,"max_pods":1,"max_verdict":"now"},"cost":{"min_usd_per_hour":0.00085,"max_usd_per_hour":0.00085,"min_change_usd_per_hour":0.00085,"max_change_usd_per_hour":0.00085}}]}}	2ba39cf4-96c2-4372-8a1a-4454a6337d46	t	2026-12-31 16:10:07+00	t		1		f
\.


--
-- Data for Name: schema_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.schema_migrations (version, dirty) FROM stdin;
12	f
\.


--
-- Data for Name: secret_pins; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secret_pins (deployment_uid, version_id, run_id) FROM stdin;
5e981888-91c3-4ce5-8c0b-c6f3078f28ec	cbb33f0a-9cdd-4dfc-ae7e-e0e651753b25	
c0365e21-4e01-4d90-9bb5-2d5fd342628b	cbb33f0a-9cdd-4dfc-ae7e-e0e651753b25	
\.


--
-- Data for Name: secret_versions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secret_versions (id, secret_uid, data) FROM stdin;
cbb33f0a-9cdd-4dfc-ae7e-e0e651753b25	8b121ac5-41ca-4911-bf09-a520545a83e6	\\x90833cb32e4b6909aeb2536b965a39ede8ddcdb04b6efbfb4b6621ebb677e1e26d226ada1bc35de8879cc6fda23fa8b87353aa8871a66603489ce6d9bbeb44f0c64571bad23720ac2f75cf63238578bb72b7a09227e4
\.


--
-- Data for Name: secrets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secrets (uid, project, environment, name, version, version_id, keys, author, create_time, update_time) FROM stdin;
8b121ac5-41ca-4911-bf09-a520545a83e6	risk	lab	db	2	cbb33f0a-9cdd-4dfc-ae7e-e0e651753b25	["password", "store"]	bootstrap	2026-12-31 16:09:29.931172+00	2026-12-31 16:09:29.948944+00
\.


--
-- Data for Name: servers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.servers (holder, expire_time) FROM stdin;
4USFFHBYRRLCRMNWUQV2WWF65K	2026-12-31 16:10:18.433919+00
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tokens (name, hash, author, create_time, expire_time, project, environment, role, identity) FROM stdin;
operator	\\x2027d0b2626c100f406406fe76cb2f6ec715994548b545f6c80c7bf88398d6ca	bootstrap	2026-12-31 16:09:29.886888+00	2027-03-31 16:09:29.886888+00			admin	\N
ci	\\x9989452e5f1ed4e75ed92f608257751d6cdc1d805b254c316c8e2b2a33413f60	bootstrap	2026-12-31 16:09:29.91261+00	2027-01-01 16:09:29.91261+00	risk	lab	deployer	\N
\.


--
-- Data for Name: tombstones; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tombstones (uid, "time") FROM stdin;
07f9ac9b-0505-47d7-ba84-348d5da33187	2026-12-31 16:10:09.146978+00
\.


--
-- Data for Name: usage_accounts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.usage_accounts (id, project_uid, project, environment, name, gpu_type, labels) FROM stdin;
3b9f92d3-02f0-5b56-9f09-ad84d0fdff43	13d59fbc-76da-46f8-8616-be941ce41cee	risk	lab	scorer		{}
82045eb2-049f-5397-9e03-77c67282cc03	13d59fbc-76da-46f8-8616-be941ce41cee	risk	lab	scorer		{"team": "risk"}
fae2ee41-d8c1-54f4-a107-31a4d81ec36d	13d59fbc-76da-46f8-8616-be941ce41cee	risk	lab	features	Tesla-T4	{}
9199ae08-4ac8-554e-b79c-067ee1a9e13a	13d59fbc-76da-46f8-8616-be941ce41cee	risk	lab	nightly		{}
\.


--
-- Data for Name: usage_days; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.usage_days (account, day, pod_hours, cpu_hours, memory_gib_hours, gpu_hours, usd, priced_hours, unpriced_hours) FROM stdin;
9199ae08-4ac8-554e-b79c-067ee1a9e13a	2026-12-31 00:00:00+00	0.0008333333333333333	1.6666666666666667e-05	5.208333333333333e-05	0	7.083333333333333e-07	0.0008333333333333333	0
\.


--
-- Data for Name: usage_heartbeats; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.usage_heartbeats (environment, "time") FROM stdin;
lab	2026-12-31 16:10:08.308449+00
staging	2026-12-31 16:10:08.962181+00
production	2026-12-31 16:10:09.001603+00
\.


--
-- Data for Name: usage_spans; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.usage_spans (pod, start_time, end_time, vanished, account, cores, memory_gib, gpus, usd_per_hour) FROM stdin;
f56fdb08-2352-49ee-a6f9-60f7fd168085	2026-12-31 16:09:31+00	\N	f	3b9f92d3-02f0-5b56-9f09-ad84d0fdff43	0.045	0.09375	0	0.001725
ffa288ac-7543-45ef-95ca-bf2889165f8b	2026-12-31 16:09:37+00	\N	f	82045eb2-049f-5397-9e03-77c67282cc03	0.045	0.13125000055879354	0	0.001875
f570d429-eea4-40e8-974e-5048405496e2	2026-12-31 16:09:51+00	\N	f	fae2ee41-d8c1-54f4-a107-31a4d81ec36d	0.02	0.0625	1	0.35085
d4083c37-4576-4a15-bd7f-878e5633c4cc	2026-12-31 16:09:56+00	2026-12-31 16:09:57+00	f	9199ae08-4ac8-554e-b79c-067ee1a9e13a	0.02	0.0625	0	0.00085
73c3e273-cb81-4ccd-aaad-fb00db2bb88b	2026-12-31 16:10:00+00	2026-12-31 16:10:01+00	f	9199ae08-4ac8-554e-b79c-067ee1a9e13a	0.02	0.0625	0	0.00085
9bc27b1c-a568-4455-818f-8f6696afdec4	2026-12-31 16:10:04+00	2026-12-31 16:10:05+00	f	9199ae08-4ac8-554e-b79c-067ee1a9e13a	0.02	0.0625	0	0.00085
\.


--
-- Name: audit_seq_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.audit_seq_seq', 23, true);


--
-- Name: events_seq_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.events_seq_seq', 25, true);


--
-- Name: runs_seq_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.runs_seq_seq', 3, true);


--
-- Name: audit audit_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (seq);


--
-- Name: deployments deployments_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deployments
    ADD CONSTRAINT deployments_pkey PRIMARY KEY (uid);


--
-- Name: deployments deployments_project_environment_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deployments
    ADD CONSTRAINT deployments_project_environment_name_key UNIQUE (project, environment, name);


--
-- Name: environments environments_name_cluster_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_name_cluster_key UNIQUE (name, cluster);


--
-- Name: environments environments_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.environments
    ADD CONSTRAINT environments_pkey PRIMARY KEY (name);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (seq);


--
-- Name: installation installation_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (singleton);


--
-- Name: leases leases_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (environment);


--
-- Name: members members_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (project, name);


--
-- Name: namespaces namespaces_cluster_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_cluster_name_key UNIQUE (cluster, name);


--
-- Name: namespaces namespaces_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_pkey PRIMARY KEY (project, environment);


--
-- Name: projects projects_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (name);


--
-- Name: reservations reservations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reservations
    ADD CONSTRAINT reservations_pkey PRIMARY KEY (deployment_uid, run_id);


--
-- Name: revisions revisions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (deployment_uid, number);


--
-- Name: routes routes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.routes
    ADD CONSTRAINT routes_pkey PRIMARY KEY (deployment_uid);


--
-- Name: run_logs run_logs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.run_logs
    ADD CONSTRAINT run_logs_pkey PRIMARY KEY (deployment_uid, run_id, line);


--
-- Name: runs runs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (deployment_uid, id);


--
-- Name: schema_migrations schema_migrations_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);


--
-- Name: secret_pins secret_pins_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secret_pins
    ADD CONSTRAINT secret_pins_pkey PRIMARY KEY (deployment_uid, run_id, version_id);


--
-- Name: secret_versions secret_versions_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secret_versions
    ADD CONSTRAINT secret_versions_pkey PRIMARY KEY (id);


--
-- Name: secrets secrets_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (uid);


--
-- Name: secrets secrets_project_environment_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_project_environment_name_key UNIQUE (project, environment, name);


--
-- Name: servers servers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.servers
    ADD CONSTRAINT servers_pkey PRIMARY KEY (holder);


--
-- Name: tokens tokens_hash_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);


--
-- Name: tokens tokens_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (project, name);


--
-- Name: tombstones tombstones_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tombstones
    ADD CONSTRAINT tombstones_pkey PRIMARY KEY (uid);


--
-- Name: usage_accounts usage_accounts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage_accounts
    ADD CONSTRAINT usage_accounts_pkey PRIMARY KEY (id);


--
-- Name: usage_days usage_days_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage_days
    ADD CONSTRAINT usage_days_pkey PRIMARY KEY (account, day);


--
-- Name: usage_heartbeats usage_heartbeats_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage_heartbeats
    ADD CONSTRAINT usage_heartbeats_pkey PRIMARY KEY (environment);


--
-- Name: usage_spans usage_spans_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage_spans
    ADD CONSTRAINT usage_spans_pkey PRIMARY KEY (pod, start_time);


--
-- Name: audit_by_project; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_by_project ON public.audit USING btree (project, seq);


--
-- Name: audit_by_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX audit_by_time ON public.audit USING brin ("time");


--
-- Name: deployments_by_environment; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deployments_by_environment ON public.deployments USING btree (environment, project, name);


--
-- Name: deployments_by_label; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deployments_by_label ON public.deployments USING gin (labels jsonb_path_ops);


--
-- Name: deployments_by_phase; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deployments_by_phase ON public.deployments USING btree (phase, project, environment, name);


--
-- Name: deployments_expiring; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deployments_expiring ON public.deployments USING btree (environment, expire_time) WHERE ((expire_time IS NOT NULL) AND (NOT stopped));


--
-- Name: deployments_scheduled; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deployments_scheduled ON public.deployments USING btree (environment, next_run_time) WHERE (next_run_time IS NOT NULL);


--
-- Name: deployments_unsettled; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX deployments_unsettled ON public.deployments USING btree (environment) WHERE (NOT settled);


--
-- Name: events_by_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_by_time ON public.events USING brin ("time");


--
-- Name: events_in_order; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX events_in_order ON public.events USING btree (deployment_uid, seq);


--
-- Name: members_by_subject; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX members_by_subject ON public.members USING btree (subject);


--
-- Name: routes_by_host; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX routes_by_host ON public.routes USING btree (host);


--
-- Name: runs_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_due ON public.runs USING btree (remove_time) WHERE (NOT removed);


--
-- Name: runs_in_order; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX runs_in_order ON public.runs USING btree (deployment_uid, seq);


--
-- Name: secret_pins_by_version; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX secret_pins_by_version ON public.secret_pins USING btree (version_id);


--
-- Name: secret_versions_by_secret; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX secret_versions_by_secret ON public.secret_versions USING btree (secret_uid);


--
-- Name: usage_accounts_by_name; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX usage_accounts_by_name ON public.usage_accounts USING btree (project, environment, name);


--
-- Name: usage_days_in_order; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX usage_days_in_order ON public.usage_days USING btree (day);


--
-- Name: usage_spans_by_account; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX usage_spans_by_account ON public.usage_spans USING btree (account, end_time);


--
-- Name: usage_spans_ended; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX usage_spans_ended ON public.usage_spans USING gist (tstzrange(start_time, end_time, '[]'::text)) WHERE (end_time IS NOT NULL);


--
-- Name: usage_spans_open; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX usage_spans_open ON public.usage_spans USING btree (account) WHERE (end_time IS NULL);


--
-- Name: deployments notify; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER notify AFTER INSERT OR DELETE OR UPDATE ON public.deployments FOR EACH ROW EXECUTE FUNCTION public.notify_deployment();


--
-- Name: environments notify; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER notify AFTER INSERT OR DELETE OR UPDATE OF generation ON public.environments FOR EACH ROW EXECUTE FUNCTION public.notify_environment();


--
-- Name: members notify; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER notify AFTER INSERT OR DELETE OR UPDATE ON public.members FOR EACH ROW EXECUTE FUNCTION public.notify_access();


--
-- Name: projects notify; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER notify AFTER UPDATE OF generation ON public.projects FOR EACH ROW EXECUTE FUNCTION public.notify_project();


--
-- Name: runs notify; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER notify AFTER INSERT OR UPDATE ON public.runs FOR EACH ROW EXECUTE FUNCTION public.notify_run();


--
-- Name: tokens notify; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER notify AFTER DELETE ON public.tokens FOR EACH ROW EXECUTE FUNCTION public.notify_access();


--
-- Name: usage_spans sum; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER sum AFTER INSERT OR UPDATE ON public.usage_spans FOR EACH ROW WHEN ((new.end_time IS NOT NULL)) EXECUTE FUNCTION public.sum_usage_span();


--
-- Name: deployments deployments_environment_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deployments
    ADD CONSTRAINT deployments_environment_fkey FOREIGN KEY (environment) REFERENCES public.environments(name);


--
-- Name: deployments deployments_project_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deployments
    ADD CONSTRAINT deployments_project_fkey FOREIGN KEY (project) REFERENCES public.projects(name);


--
-- Name: leases leases_environment_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_environment_fkey FOREIGN KEY (environment) REFERENCES public.environments(name) ON DELETE CASCADE;


--
-- Name: members members_project_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_project_fkey FOREIGN KEY (project) REFERENCES public.projects(name) ON DELETE CASCADE;


--
-- Name: namespaces namespaces_environment_cluster_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_environment_cluster_fkey FOREIGN KEY (environment, cluster) REFERENCES public.environments(name, cluster) ON UPDATE CASCADE ON DELETE CASCADE;


--
-- Name: namespaces namespaces_project_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.namespaces
    ADD CONSTRAINT namespaces_project_fkey FOREIGN KEY (project) REFERENCES public.projects(name) ON DELETE CASCADE;


--
-- Name: reservations reservations_deployment_uid_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.reservations
    ADD CONSTRAINT reservations_deployment_uid_fkey FOREIGN KEY (deployment_uid) REFERENCES public.deployments(uid) ON DELETE CASCADE;


--
-- Name: revisions revisions_deployment_uid_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.revisions
    ADD CONSTRAINT revisions_deployment_uid_fkey FOREIGN KEY (deployment_uid) REFERENCES public.deployments(uid) ON DELETE CASCADE;


--
-- Name: routes routes_deployment_uid_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.routes
    ADD CONSTRAINT routes_deployment_uid_fkey FOREIGN KEY (deployment_uid) REFERENCES public.deployments(uid) ON DELETE CASCADE;


--
-- Name: run_logs run_logs_deployment_uid_run_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.run_logs
    ADD CONSTRAINT run_logs_deployment_uid_run_id_fkey FOREIGN KEY (deployment_uid, run_id) REFERENCES public.runs(deployment_uid, id) ON DELETE CASCADE;


--
-- Name: runs runs_deployment_uid_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_deployment_uid_fkey FOREIGN KEY (deployment_uid) REFERENCES public.deployments(uid) ON DELETE CASCADE;


--
-- Name: secret_pins secret_pins_deployment_uid_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secret_pins
    ADD CONSTRAINT secret_pins_deployment_uid_fkey FOREIGN KEY (deployment_uid) REFERENCES public.deployments(uid) ON DELETE CASCADE;


--
-- Name: secret_pins secret_pins_version_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secret_pins
    ADD CONSTRAINT secret_pins_version_id_fkey FOREIGN KEY (version_id) REFERENCES public.secret_versions(id);


--
-- Name: secret_versions secret_versions_secret_uid_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secret_versions
    ADD CONSTRAINT secret_versions_secret_uid_fkey FOREIGN KEY (secret_uid) REFERENCES public.secrets(uid) ON DELETE CASCADE;


--
-- Name: secrets secrets_environment_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_environment_fkey FOREIGN KEY (environment) REFERENCES public.environments(name);


--
-- Name: secrets secrets_project_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_project_fkey FOREIGN KEY (project) REFERENCES public.projects(name);


--
-- Name: usage_days usage_days_account_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage_days
    ADD CONSTRAINT usage_days_account_fkey FOREIGN KEY (account) REFERENCES public.usage_accounts(id);


--
-- Name: usage_spans usage_spans_account_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.usage_spans
    ADD CONSTRAINT usage_spans_account_fkey FOREIGN KEY (account) REFERENCES public.usage_accounts(id);


--
-- PostgreSQL database dump complete
--

\unrestrict JlS2Tbg3qPCsYKOdaXXcV1pbCnqFkXCNrxqC7vfdkAcJJRBzlwfT9rf9XWXNrap

