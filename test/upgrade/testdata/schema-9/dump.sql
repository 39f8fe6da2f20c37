--
-- PostgreSQL database dump
--

\restrict CCTGFhKmKgXdEgzBPaGhnEWj1CB7chjXPjJCB155kMOu6aZGQfHXTTO2VTwPyZd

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
    managed_by text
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
    image_digests jsonb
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
    revision integer NOT NULL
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
-- Data for Name: audit; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.audit (seq, "time", project, environment, name, caller, refused, body) FROM stdin;
1	2026-12-31 15:17:01.513618+00	demo		demo	bootstrap	f	{"time":"2026-12-31T15:17:01.513618Z","caller":"bootstrap","method":"PutProject","project":"demo","name":"demo","code":"OK","message":"created","request_id":"a8a55c6d-9c3b-4610-98ec-d4198cdcf244"}
2	2026-12-31 15:17:01.600342+00		staging	staging	bootstrap	f	{"time":"2026-12-31T15:17:01.600342Z","caller":"bootstrap","method":"PutEnvironment","environment":"staging","name":"staging","code":"OK","message":"cluster.ca_certificate: none -> -----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIIBcAncTHajEwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGg, cluster.server: none -> https://127.0.0.1:35333, defaults.resources.cpu: none -> 50m, defaults.resources.memory: none -> 128Mi, gpu_types[\\"a100\\"].node_selector[\\"berth.dev/gpu-type\\"]: none -> a100, gpu_types[\\"a100\\"].resource: none -> nvidia.com/gpu, gpu_types[\\"a100\\"].tolerations[0].effect: none -> no_schedule, gpu_types[\\"a100\\"].tolerations[0].key: none -> berth.dev/sandbox-machine, gpu_types[\\"a100\\"].tolerations[0].operator: none -> exists, gpu_types[\\"t4\\"].node_selector[\\"nvidia.com/gpu.product\\"]: none -> Tesla-T4, gpu_types[\\"t4\\"].resource: none -> nvidia.com/gpu, gpu_types[\\"t4\\"].tolerations[0].effect: none -> no_schedule, gpu_types[\\"t4\\"].tolerations[0].key: none -> nvidia.com/gpu, gpu_types[\\"t4\\"].tolerations[0].operator: none -> exists, ingress.port: none -> 41957, labels[\\"tier\\"]: none -> staging, limits.cpu: none -> 8, limits.gpu: none -> 8, limits.memory: none -> 16Gi, limits.replicas: none -> 20, prometheus.queries[\\"error_rate\\"]: none -> (sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container, prometheus.queries[\\"latency_p99\\"]: none -> histogram_quantile(0.99, sum by (le) (rate(http_server_request_duration_seconds_bucket{namespace=\\"$n, prometheus.url: none -> http://127.0.0.1:43285","request_id":"d9620392-6191-4db8-b2e5-e8a1276c495f"}
3	2026-12-31 15:17:01.638755+00		production	production	bootstrap	f	{"time":"2026-12-31T15:17:01.638755Z","caller":"bootstrap","method":"PutEnvironment","environment":"production","name":"production","code":"OK","message":"cluster.ca_certificate: none -> -----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIIBcAncTHajEwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGg, cluster.server: none -> https://127.0.0.1:35333, defaults.resources.cpu: none -> 50m, defaults.resources.memory: none -> 128Mi, gpu_types[\\"a100\\"].node_selector[\\"berth.dev/gpu-type\\"]: none -> a100, gpu_types[\\"a100\\"].resource: none -> nvidia.com/gpu, gpu_types[\\"a100\\"].tolerations[0].effect: none -> no_schedule, gpu_types[\\"a100\\"].tolerations[0].key: none -> berth.dev/sandbox-machine, gpu_types[\\"a100\\"].tolerations[0].operator: none -> exists, gpu_types[\\"t4\\"].node_selector[\\"nvidia.com/gpu.product\\"]: none -> Tesla-T4, gpu_types[\\"t4\\"].resource: none -> nvidia.com/gpu, gpu_types[\\"t4\\"].tolerations[0].effect: none -> no_schedule, gpu_types[\\"t4\\"].tolerations[0].key: none -> nvidia.com/gpu, gpu_types[\\"t4\\"].tolerations[0].operator: none -> exists, ingress.port: none -> 41957, labels[\\"tier\\"]: none -> production, limits.cpu: none -> 8, limits.gpu: none -> 8, limits.memory: none -> 16Gi, limits.replicas: none -> 20, prometheus.queries[\\"error_rate\\"]: none -> (sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container, prometheus.queries[\\"latency_p99\\"]: none -> histogram_quantile(0.99, sum by (le) (rate(http_server_request_duration_seconds_bucket{namespace=\\"$n, prometheus.url: none -> http://127.0.0.1:43285","request_id":"fb26f6de-7fd3-45f2-8956-fe3229262f73"}
4	2026-12-31 15:17:25.190142+00		lab	lab	bootstrap	f	{"time":"2026-12-31T15:17:25.190142Z","caller":"bootstrap","method":"PutEnvironment","environment":"lab","name":"lab","code":"OK","message":"cluster.ca_certificate: none -> -----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIIBcAncTHajEwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGg, cluster.server: none -> https://127.0.0.1:35333, defaults.max_replicas: none -> 3, defaults.resources.cpu: none -> 20m, defaults.resources.memory: none -> 64Mi, description: none -> Für Versuche, \\"quoted\\" and with a tab\\tin it, gpu_types[\\"t4\\"].resource: none -> nvidia.com/gpu, ingress.istio_gateway: none -> istio-system/public, labels[\\"tier\\"]: none -> lab, limits.cpu: none -> 4, limits.gpu: none -> 2, policy.registries.allow: none -> [\\"dev.local/*\\"]","request_id":"90f87efc-4bfd-4348-87e4-b881298ab927"}
5	2026-12-31 15:17:26.255707+00	risk		risk	bootstrap	f	{"time":"2026-12-31T15:17:26.255707Z","caller":"bootstrap","method":"PutProject","project":"risk","name":"risk","code":"OK","message":"description: none -> Credit risk, quotas[\\"-\\"].cpu: none -> 16, quotas[\\"-\\"].deployments: none -> 20, quotas[\\"-\\"].gpu: none -> 2, quotas[\\"-\\"].memory: none -> 32Gi","request_id":"f8ab5b48-43b0-4796-bc4c-12ec1caadfd8"}
6	2026-12-31 15:17:26.317468+00	risk		ada	bootstrap	f	{"time":"2026-12-31T15:17:26.317468Z","caller":"bootstrap","method":"PutMember","project":"risk","name":"ada","code":"OK","message":"project: none -> risk, role: none -> admin, user: none -> ada@example.com","request_id":"131f4bb4-511c-48b7-ae46-48e4cb09ccf7"}
7	2026-12-31 15:17:26.344193+00	risk		analysts	bootstrap	f	{"time":"2026-12-31T15:17:26.344193Z","caller":"bootstrap","method":"PutMember","project":"risk","name":"analysts","code":"OK","message":"environments: none -> [\\"lab\\"], group: none -> analysts, project: none -> risk, role: none -> viewer","request_id":"d0a5b195-bfbf-47a3-8c5e-30fa845651cf"}
8	2026-12-31 15:17:26.368814+00			operator	bootstrap	f	{"time":"2026-12-31T15:17:26.368814Z","caller":"bootstrap","method":"CreateToken","name":"operator","code":"OK","message":"token operator, admin, for 2160h0m0s","request_id":"aad4ff2f-4e25-42b1-a4ff-4368d82f43c6"}
9	2026-12-31 15:17:26.401587+00	risk	lab	ci	bootstrap	f	{"time":"2026-12-31T15:17:26.401587Z","caller":"bootstrap","method":"CreateToken","project":"risk","environment":"lab","name":"ci","code":"OK","message":"token ci, deployer, for 24h0m0s","request_id":"70a6041b-d884-47ca-ae5e-538695f41800"}
10	2026-12-31 15:17:26.458735+00	risk	lab	db	bootstrap	f	{"time":"2026-12-31T15:17:26.458735Z","caller":"bootstrap","method":"PutSecret","project":"risk","environment":"lab","name":"db","code":"OK","message":"version 1, with the keys password","request_id":"99c67026-f117-4656-8b38-2c0625e7f9f2"}
11	2026-12-31 15:17:26.485127+00	risk	lab	db	bootstrap	f	{"time":"2026-12-31T15:17:26.485127Z","caller":"bootstrap","method":"PutSecret","project":"risk","environment":"lab","name":"db","code":"OK","message":"version 2, with the keys password, store","request_id":"9fc78a0e-51c2-4fb7-b0c1-c77efa82a9e7"}
12	2026-12-31 15:17:26.777576+00	risk	lab	scorer	bootstrap	f	{"time":"2026-12-31T15:17:26.777576Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"scorer","code":"OK","message":"scorer created: revision 1 with image dev.local/hello:1","request_id":"77ea32fd-485c-48de-ac3c-b5dccb5c7a83"}
13	2026-12-31 15:17:46.332763+00	risk	lab	scorer	bootstrap	f	{"time":"2026-12-31T15:17:46.332763Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"scorer","code":"OK","message":"scorer updated: revision 2 with image dev.local/hello:1","request_id":"8d7e15d4-5f3d-4f5f-89e4-e8b5c2059588"}
14	2026-12-31 15:18:03.420838+00	risk	lab	features	bootstrap	f	{"time":"2026-12-31T15:18:03.420838Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"features","code":"OK","message":"features created: revision 1 with image dev.local/hello:1","request_id":"b8b8a1d6-0007-4e66-b828-c78a45cdc3c9"}
15	2026-12-31 15:18:20.916878+00	risk	lab	features	bootstrap	f	{"time":"2026-12-31T15:18:20.916878Z","caller":"bootstrap","method":"HoldDeployment","project":"risk","environment":"lab","name":"features","code":"OK","message":"features held","request_id":"2b95bbd8-4356-4133-9682-2de8cb27a11b"}
18	2026-12-31 15:18:21.059335+00	risk	lab	nightly	bootstrap	f	{"time":"2026-12-31T15:18:21.059335Z","caller":"bootstrap","method":"PutRun","project":"risk","environment":"lab","name":"nightly","code":"OK","message":"nightly run_requested: run bad","request_id":"12a33c83-845a-43e9-a551-7a88d3cadeee"}
19	2026-12-31 15:18:35.91961+00	risk	lab	idle	bootstrap	f	{"time":"2026-12-31T15:18:35.919610Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"idle","code":"OK","message":"idle created: revision 1 with image dev.local/hello:1","request_id":"153949f9-494d-409b-b13a-d7a47086a850"}
22	2026-12-31 15:18:37.180254+00	risk	lab	gone	bootstrap	f	{"time":"2026-12-31T15:18:37.180254Z","caller":"bootstrap","method":"DeleteDeployment","project":"risk","environment":"lab","name":"gone","code":"OK","message":"gone delete_requested","request_id":"0d8f5261-c989-4dab-8686-a4c63a1fbd8c"}
16	2026-12-31 15:18:20.948044+00	risk	lab	nightly	bootstrap	f	{"time":"2026-12-31T15:18:20.948044Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"nightly","code":"OK","message":"nightly created: revision 1 with image dev.local/busybox:1","request_id":"1c7a634d-3e0b-446d-89e2-fee3c3d4c717"}
17	2026-12-31 15:18:21.016676+00	risk	lab	nightly	bootstrap	f	{"time":"2026-12-31T15:18:21.016676Z","caller":"bootstrap","method":"PutRun","project":"risk","environment":"lab","name":"nightly","code":"OK","message":"nightly run_requested: run good","request_id":"9356385a-7ccb-4023-b87c-36893d193719"}
20	2026-12-31 15:18:35.991734+00	risk	lab	idle	bootstrap	f	{"time":"2026-12-31T15:18:35.991734Z","caller":"bootstrap","method":"StopDeployment","project":"risk","environment":"lab","name":"idle","code":"OK","message":"idle stop_requested","request_id":"4436de09-8372-40fb-8f71-c42ec9f35668"}
21	2026-12-31 15:18:36.048101+00	risk	lab	gone	bootstrap	f	{"time":"2026-12-31T15:18:36.048101Z","caller":"bootstrap","method":"PutDeployment","project":"risk","environment":"lab","name":"gone","code":"OK","message":"gone created: revision 1 with image dev.local/hello:1","request_id":"304454a5-c5d7-4c40-bab1-d0374125ebe7"}
\.


--
-- Data for Name: deployments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.deployments (uid, project, environment, name, kind, generation, revision, labels, spec, status, phase, settled, delete_volumes, create_time, update_time, next_run_time, stopped, overrides, runtime, held, delete_orphan, observed_generation, kept, trace, managed_by) FROM stdin;
8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	risk	lab	scorer	service	2	2	{"team": "risk"}	{"image":"dev.local/hello:1","env":{"GREETING":"grüß $(you)"},"resources":{"memory":"0.1Gi"},"probes":{"readiness":{"path":"/healthz","period":"1s"}},"secret_env":{"DB_PASSWORD":{"secret":"db","key":"password"}},"files":{"/etc/app/config.yaml":"threshold: 0.8\\n"},"route":{"host":"scorer.example.com"},"pod_overrides":{"metadata":{"annotations":{"example.com/owner":"ada"}}},"service":{"min_replicas":1,"autoscaling":{"metric":"rps","target":7.5}}}	{"phase":"ready","settled":true,"url":"http://scorer.risk-lab.localhost","namespace":"risk-lab","observed_generation":2,"serving_revision":2,"replicas":1,"ready_replicas":1,"conditions":[{"type":"applied","status":true,"transition_time":"2026-12-31T15:17:46.445950933Z"},{"type":"available","status":true,"transition_time":"2026-12-31T15:17:45.682342969Z"}],"traffic":[{"revision":2,"percent":100}]}	ready	t	f	2026-12-31 15:17:26.777576+00	2026-12-31 15:17:46.332763+00	\N	f	{"env":{"MODE":"lab"}}	knative	f	f	2	f		terraform
e34cdb36-91a4-4c7b-a3fc-2916c8679d70	risk	lab	nightly	job	1	1	{}	{"image":"dev.local/busybox:1","command":["sh","-c","printf \\"one\\\\ntwo \\\\000 three\\\\n\\"; exit $CODE"],"env":{"CODE":"0"},"secret_files":{"/etc/store":{"secret":"db","key":"store"}},"job":{"ttl":"0s","schedule":"30 2 29 2 *","time_zone":"Europe/Berlin"}}	{"phase":"ready","settled":true,"namespace":"risk-lab","observed_generation":1,"run":"bad","conditions":[{"type":"applied","status":true,"transition_time":"2026-12-31T15:18:20.964601005Z"}],"next_run_time":"2028-02-29T01:30:00Z"}	ready	t	f	2026-12-31 15:18:20.948044+00	2026-12-31 15:18:20.948044+00	2028-02-29 01:30:00+00	f	\N		f	f	1	f		\N
9ae36c4e-1530-436a-b9b4-ba3d0975cbe1	risk	lab	features	stateful	2	1	{}	{"image":"dev.local/hello:1","resources":{"gpu":1,"gpu_type":"t4"},"volumes":[{"name":"data","mount_path":"/data","size":"1Gi"}],"stateful":{"ports":[{"name":"http","port":80,"target_port":8080}]}}	{"phase":"ready","settled":true,"url":"http://features.risk-lab.svc:80","namespace":"risk-lab","observed_generation":2,"serving_revision":1,"replicas":1,"ready_replicas":1,"conditions":[{"type":"applied","status":true,"transition_time":"2026-12-31T15:18:03.459758554Z"},{"type":"available","status":true,"transition_time":"2026-12-31T15:18:20.593820676Z"}]}	ready	t	f	2026-12-31 15:18:03.420838+00	2026-12-31 15:18:20.916878+00	\N	f	\N		t	f	2	f		\N
f0148e4d-6ee7-4a6c-b869-0ce046cbbb76	risk	lab	idle	job	2	1	{}	{"image":"dev.local/hello:1","job":{"trigger":"manual"}}	{"phase":"stopped","settled":true,"namespace":"risk-lab","observed_generation":2,"conditions":[{"type":"applied","status":true,"transition_time":"2026-12-31T15:18:36.010539360Z"}]}	stopped	t	f	2026-12-31 15:18:35.91961+00	2026-12-31 15:18:35.991734+00	\N	t	\N		f	f	2	f		\N
\.


--
-- Data for Name: environments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.environments (name, uid, generation, cluster, body, credentials, status, create_time, update_time, stamp) FROM stdin;
staging	de78a136-9120-4b60-8b03-b8a108634a5e	1	https://127.0.0.1:35333	{"name":"staging","cluster":{"server":"https://127.0.0.1:35333","ca_certificate":"-----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIIBcAncTHajEwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGgtc2FuZGJveDAeFw0yNjEyMzExNTE1NDVaFw0zNjEyMjgxNTE1NDVaMBgx\\nFjAUBgNVBAMTDWJlcnRoLXNhbmRib3gwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNC\\nAARJaVNnWSf1VIrjNZvcKkvx5ORi1XbpmY+XeSHA39vqwK3qbsQy5tFfmtpfh/Vc\\n1s5un6hAi1w5/YpMo2r7QJdQo1wwWjAOBgNVHQ8BAf8EBAMCAqQwDwYDVR0TAQH/\\nBAUwAwEB/zAdBgNVHQ4EFgQUgfoAYJRxNEeNhLqjWDeiykmWB1wwGAYDVR0RBBEw\\nD4INYmVydGgtc2FuZGJveDAKBggqhkjOPQQDAgNJADBGAiEA7afpa4NRyNJgXN+O\\nyj5XZyHVtwwp+7gr2u660thUSA4CIQCNipddtkrp6XbEwmllX23j8GdO2nT1KzLr\\nCqyf8dkCTA==\\n-----END CERTIFICATE-----\\n"},"ingress":{"port":41957},"defaults":{"resources":{"cpu":"50m","memory":"128Mi"}},"limits":{"cpu":"8","memory":"16Gi","gpu":8,"replicas":20},"gpu_types":{"a100":{"resource":"nvidia.com/gpu","node_selector":{"berth.dev/gpu-type":"a100"},"tolerations":[{"key":"berth.dev/sandbox-machine","operator":"exists","effect":"no_schedule"}]},"t4":{"resource":"nvidia.com/gpu","node_selector":{"nvidia.com/gpu.product":"Tesla-T4"},"tolerations":[{"key":"nvidia.com/gpu","operator":"exists","effect":"no_schedule"}]}},"labels":{"tier":"staging"},"prometheus":{"url":"http://127.0.0.1:43285","queries":{"error_rate":"(sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\", http_response_status_code=~\\"5..\\"}[$window])) or vector(0)) / sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\"}[$window]))","latency_p99":"histogram_quantile(0.99, sum by (le) (rate(http_server_request_duration_seconds_bucket{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\"}[$window])))"}}}	\\x54f6305744162d0c2bdfc1001dda7a651328ebfcac9381556b4c6b1f4a4aaef1ddb665abe89b2e938978687770ae12c2d01035e9d3981ea24274397945e8cec3b1b8ee144eaabefa78abad06aa98	{"reachable":true,"transition_time":"2026-12-31T15:17:02.458237418Z","capabilities":{"kubernetes_version":"v1.34.3","knative":{"features":["kubernetes.containerspec-addcapabilities","kubernetes.podspec-affinity","kubernetes.podspec-fieldref","kubernetes.podspec-init-containers","kubernetes.podspec-nodeselector","kubernetes.podspec-persistent-volume-claim","kubernetes.podspec-persistent-volume-write","kubernetes.podspec-priorityclassname","kubernetes.podspec-runtimeclassname","kubernetes.podspec-schedulername","kubernetes.podspec-securitycontext","kubernetes.podspec-tolerations","kubernetes.podspec-topologyspreadconstraints","kubernetes.podspec-volumes-emptydir","multi-container","multi-container-probing"],"hpa":true,"zero_initial_scale":true},"resource_metrics":true,"storage_classes":[{"name":"local-path","is_default":true}],"extended_resources":{"nvidia.com/gpu":4},"istio":true}}	2026-12-31 15:17:01.596164+00	2026-12-31 15:17:01.596164+00	2026-12-31 15:17:01.592702+00
production	4082fec6-c400-4c31-9f23-0d6c55c53190	1	https://127.0.0.1:35333	{"name":"production","cluster":{"server":"https://127.0.0.1:35333","ca_certificate":"-----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIIBcAncTHajEwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGgtc2FuZGJveDAeFw0yNjEyMzExNTE1NDVaFw0zNjEyMjgxNTE1NDVaMBgx\\nFjAUBgNVBAMTDWJlcnRoLXNhbmRib3gwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNC\\nAARJaVNnWSf1VIrjNZvcKkvx5ORi1XbpmY+XeSHA39vqwK3qbsQy5tFfmtpfh/Vc\\n1s5un6hAi1w5/YpMo2r7QJdQo1wwWjAOBgNVHQ8BAf8EBAMCAqQwDwYDVR0TAQH/\\nBAUwAwEB/zAdBgNVHQ4EFgQUgfoAYJRxNEeNhLqjWDeiykmWB1wwGAYDVR0RBBEw\\nD4INYmVydGgtc2FuZGJveDAKBggqhkjOPQQDAgNJADBGAiEA7afpa4NRyNJgXN+O\\nyj5XZyHVtwwp+7gr2u660thUSA4CIQCNipddtkrp6XbEwmllX23j8GdO2nT1KzLr\\nCqyf8dkCTA==\\n-----END CERTIFICATE-----\\n"},"ingress":{"port":41957},"defaults":{"resources":{"cpu":"50m","memory":"128Mi"}},"limits":{"cpu":"8","memory":"16Gi","gpu":8,"replicas":20},"gpu_types":{"a100":{"resource":"nvidia.com/gpu","node_selector":{"berth.dev/gpu-type":"a100"},"tolerations":[{"key":"berth.dev/sandbox-machine","operator":"exists","effect":"no_schedule"}]},"t4":{"resource":"nvidia.com/gpu","node_selector":{"nvidia.com/gpu.product":"Tesla-T4"},"tolerations":[{"key":"nvidia.com/gpu","operator":"exists","effect":"no_schedule"}]}},"labels":{"tier":"production"},"prometheus":{"url":"http://127.0.0.1:43285","queries":{"error_rate":"(sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\", http_response_status_code=~\\"5..\\"}[$window])) or vector(0)) / sum(rate(http_server_request_duration_seconds_count{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\"}[$window]))","latency_p99":"histogram_quantile(0.99, sum by (le) (rate(http_server_request_duration_seconds_bucket{namespace=\\"$namespace\\", pod=~\\"$pods\\", container=\\"queue-proxy\\"}[$window])))"}}}	\\xc7a629b017b35aa9fee148fd82e4b577abc5423a38a4724651c2b4dd527f6edc7f1b388cd555d056e2d5df6bd406e3f788aaa1db6d8e999cb115dda1ed24328a1ec18662e4df5c73f9fa522ead94	{"reachable":true,"transition_time":"2026-12-31T15:17:02.458048645Z","capabilities":{"kubernetes_version":"v1.34.3","knative":{"features":["kubernetes.containerspec-addcapabilities","kubernetes.podspec-affinity","kubernetes.podspec-fieldref","kubernetes.podspec-init-containers","kubernetes.podspec-nodeselector","kubernetes.podspec-persistent-volume-claim","kubernetes.podspec-persistent-volume-write","kubernetes.podspec-priorityclassname","kubernetes.podspec-runtimeclassname","kubernetes.podspec-schedulername","kubernetes.podspec-securitycontext","kubernetes.podspec-tolerations","kubernetes.podspec-topologyspreadconstraints","kubernetes.podspec-volumes-emptydir","multi-container","multi-container-probing"],"hpa":true,"zero_initial_scale":true},"resource_metrics":true,"storage_classes":[{"name":"local-path","is_default":true}],"extended_resources":{"nvidia.com/gpu":4},"istio":true}}	2026-12-31 15:17:01.629585+00	2026-12-31 15:17:01.629585+00	2026-12-31 15:17:01.623228+00
lab	c79badac-962c-4a1b-b3e6-455452b39fcb	1	https://127.0.0.1:35333	{"name":"lab","description":"Für Versuche, \\"quoted\\" and with a tab\\tin it","cluster":{"server":"https://127.0.0.1:35333","ca_certificate":"-----BEGIN CERTIFICATE-----\\nMIIBgzCCASigAwIBAgIIIBcAncTHajEwCgYIKoZIzj0EAwIwGDEWMBQGA1UEAxMN\\nYmVydGgtc2FuZGJveDAeFw0yNjEyMzExNTE1NDVaFw0zNjEyMjgxNTE1NDVaMBgx\\nFjAUBgNVBAMTDWJlcnRoLXNhbmRib3gwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNC\\nAARJaVNnWSf1VIrjNZvcKkvx5ORi1XbpmY+XeSHA39vqwK3qbsQy5tFfmtpfh/Vc\\n1s5un6hAi1w5/YpMo2r7QJdQo1wwWjAOBgNVHQ8BAf8EBAMCAqQwDwYDVR0TAQH/\\nBAUwAwEB/zAdBgNVHQ4EFgQUgfoAYJRxNEeNhLqjWDeiykmWB1wwGAYDVR0RBBEw\\nD4INYmVydGgtc2FuZGJveDAKBggqhkjOPQQDAgNJADBGAiEA7afpa4NRyNJgXN+O\\nyj5XZyHVtwwp+7gr2u660thUSA4CIQCNipddtkrp6XbEwmllX23j8GdO2nT1KzLr\\nCqyf8dkCTA==\\n-----END CERTIFICATE-----\\n"},"ingress":{"istio_gateway":"istio-system/public"},"defaults":{"resources":{"cpu":"20m","memory":"64Mi"},"max_replicas":3},"limits":{"cpu":"4","gpu":2},"gpu_types":{"t4":{"resource":"nvidia.com/gpu"}},"policy":{"registries":{"allow":["dev.local/*"]}},"labels":{"tier":"lab"}}	\\xcf9b32b58126104afc659e9e3f42d2144cfa7b80e935dad556d36a8b8986fa2769f6bc033b0fc608268dff48e281967361820f57c61b112944372aaec02c6820312fa8ae42ca6ad56aff2c3beffd	{"reachable":true,"transition_time":"2026-12-31T15:17:25.756802192Z","capabilities":{"kubernetes_version":"v1.34.3","knative":{"features":["kubernetes.containerspec-addcapabilities","kubernetes.podspec-affinity","kubernetes.podspec-fieldref","kubernetes.podspec-init-containers","kubernetes.podspec-nodeselector","kubernetes.podspec-persistent-volume-claim","kubernetes.podspec-persistent-volume-write","kubernetes.podspec-priorityclassname","kubernetes.podspec-runtimeclassname","kubernetes.podspec-schedulername","kubernetes.podspec-securitycontext","kubernetes.podspec-tolerations","kubernetes.podspec-topologyspreadconstraints","kubernetes.podspec-volumes-emptydir","multi-container","multi-container-probing"],"hpa":true,"zero_initial_scale":true},"resource_metrics":true,"storage_classes":[{"name":"local-path","is_default":true}],"extended_resources":{"nvidia.com/gpu":4},"istio":true}}	2026-12-31 15:17:25.183685+00	2026-12-31 15:17:25.183685+00	2026-12-31 15:18:36.406794+00
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.events (seq, project, environment, deployment, deployment_uid, body, "time") FROM stdin;
1	risk	lab	scorer	8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	{"type":"created","message":"revision 1 with image dev.local/hello:1","revision":1,"author":"bootstrap","create_time":"2026-12-31T15:17:26.777576Z"}	2026-12-31 15:17:26.767562+00
2	risk	lab	scorer	8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	{"type":"deploying","message":"0 of 1 new replicas are ready","revision":1,"create_time":"2026-12-31T15:17:27.760827217Z"}	2026-12-31 15:17:28.20628+00
3	risk	lab	scorer	8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	{"type":"ready","revision":1,"create_time":"2026-12-31T15:17:45.935603350Z"}	2026-12-31 15:17:45.945919+00
4	risk	lab	scorer	8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	{"type":"updated","message":"revision 2 with image dev.local/hello:1","revision":2,"author":"bootstrap","create_time":"2026-12-31T15:17:46.332763Z"}	2026-12-31 15:17:46.323572+00
5	risk	lab	scorer	8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	{"type":"deploying","message":"0 of 1 new replicas are ready","revision":2,"create_time":"2026-12-31T15:17:46.445950933Z"}	2026-12-31 15:17:47.023203+00
6	risk	lab	scorer	8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	{"type":"ready","revision":2,"create_time":"2026-12-31T15:18:03.119804189Z"}	2026-12-31 15:18:03.122964+00
7	risk	lab	features	9ae36c4e-1530-436a-b9b4-ba3d0975cbe1	{"type":"created","message":"revision 1 with image dev.local/hello:1","revision":1,"author":"bootstrap","create_time":"2026-12-31T15:18:03.420838Z"}	2026-12-31 15:18:03.409554+00
8	risk	lab	features	9ae36c4e-1530-436a-b9b4-ba3d0975cbe1	{"type":"deploying","message":"0 of 1 replicas are ready and up to date","revision":1,"create_time":"2026-12-31T15:18:03.459758554Z"}	2026-12-31 15:18:04.143992+00
9	risk	lab	features	9ae36c4e-1530-436a-b9b4-ba3d0975cbe1	{"type":"ready","revision":1,"create_time":"2026-12-31T15:18:20.593820676Z"}	2026-12-31 15:18:20.598699+00
10	risk	lab	features	9ae36c4e-1530-436a-b9b4-ba3d0975cbe1	{"type":"held","revision":1,"author":"bootstrap","create_time":"2026-12-31T15:18:20.916878Z"}	2026-12-31 15:18:20.910151+00
11	risk	lab	nightly	e34cdb36-91a4-4c7b-a3fc-2916c8679d70	{"type":"created","message":"revision 1 with image dev.local/busybox:1","revision":1,"author":"bootstrap","create_time":"2026-12-31T15:18:20.948044Z"}	2026-12-31 15:18:20.943949+00
12	risk	lab	nightly	e34cdb36-91a4-4c7b-a3fc-2916c8679d70	{"type":"ready","revision":1,"create_time":"2026-12-31T15:18:20.964601005Z"}	2026-12-31 15:18:20.989292+00
13	risk	lab	nightly	e34cdb36-91a4-4c7b-a3fc-2916c8679d70	{"type":"run_requested","message":"run good","revision":1,"author":"bootstrap","create_time":"2026-12-31T15:18:21.016676Z"}	2026-12-31 15:18:21.0031+00
14	risk	lab	nightly	e34cdb36-91a4-4c7b-a3fc-2916c8679d70	{"type":"run_requested","message":"run bad","revision":1,"author":"bootstrap","create_time":"2026-12-31T15:18:21.059335Z"}	2026-12-31 15:18:21.035711+00
15	risk	lab	idle	f0148e4d-6ee7-4a6c-b869-0ce046cbbb76	{"type":"created","message":"revision 1 with image dev.local/hello:1","revision":1,"author":"bootstrap","create_time":"2026-12-31T15:18:35.919610Z"}	2026-12-31 15:18:35.911069+00
16	risk	lab	idle	f0148e4d-6ee7-4a6c-b869-0ce046cbbb76	{"type":"ready","revision":1,"create_time":"2026-12-31T15:18:35.974475924Z"}	2026-12-31 15:18:35.975819+00
17	risk	lab	idle	f0148e4d-6ee7-4a6c-b869-0ce046cbbb76	{"type":"stop_requested","revision":1,"author":"bootstrap","create_time":"2026-12-31T15:18:35.991734Z"}	2026-12-31 15:18:35.9465+00
18	risk	lab	gone	7e53c95e-517c-4c86-b6e0-7b433e9e72a0	{"type":"created","message":"revision 1 with image dev.local/hello:1","revision":1,"author":"bootstrap","create_time":"2026-12-31T15:18:36.048101Z"}	2026-12-31 15:18:36.031475+00
19	risk	lab	gone	7e53c95e-517c-4c86-b6e0-7b433e9e72a0	{"type":"deploying","message":"0 of 0 replicas are ready and up to date","revision":1,"create_time":"2026-12-31T15:18:36.096091976Z"}	2026-12-31 15:18:36.600952+00
20	risk	lab	gone	7e53c95e-517c-4c86-b6e0-7b433e9e72a0	{"type":"ready","revision":1,"create_time":"2026-12-31T15:18:36.720816307Z"}	2026-12-31 15:18:36.724347+00
21	risk	lab	gone	7e53c95e-517c-4c86-b6e0-7b433e9e72a0	{"type":"delete_requested","revision":1,"author":"bootstrap","create_time":"2026-12-31T15:18:37.180254Z"}	2026-12-31 15:18:37.169492+00
22	risk	lab	gone	7e53c95e-517c-4c86-b6e0-7b433e9e72a0	{"type":"deleted","revision":1,"create_time":"2026-12-31T15:18:37.538653691Z"}	2026-12-31 15:18:37.729013+00
\.


--
-- Data for Name: installation; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.installation (singleton, id, key_check) FROM stdin;
t	55261d79-dbee-45cc-bca8-c3480a4fc5d4	\\x42fdbf166b5c7e70e942de058b6d4b98569b82b1a864a6cc6d73eaee32f65424bac61ed24594afd2c7621dda67b307
\.


--
-- Data for Name: leases; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.leases (environment, holder, expire_time) FROM stdin;
lab	UGER2D2VE62XK6BFYXN4GVLQQ3	2026-12-31 15:18:47.196109+00
production	UGER2D2VE62XK6BFYXN4GVLQQ3	2026-12-31 15:18:47.196109+00
staging	UGER2D2VE62XK6BFYXN4GVLQQ3	2026-12-31 15:18:47.196109+00
\.


--
-- Data for Name: members; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.members (project, name, uid, generation, subject, body, create_time, update_time) FROM stdin;
risk	ada	f2bf68d0-735a-4239-8aff-fb23468a9025	1	user:ada@example.com	{"name":"ada","project":"risk","user":"ada@example.com","role":"admin"}	2026-12-31 15:17:26.31449+00	2026-12-31 15:17:26.31449+00
risk	analysts	06acdcec-948a-4cd8-83ff-be29c4301da8	1	group:analysts	{"name":"analysts","project":"risk","group":"analysts","role":"viewer","environments":["lab"]}	2026-12-31 15:17:26.338211+00	2026-12-31 15:17:26.338211+00
\.


--
-- Data for Name: namespaces; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.namespaces (project, environment, cluster, name) FROM stdin;
risk	lab	https://127.0.0.1:35333	risk-lab
\.


--
-- Data for Name: projects; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.projects (name, uid, generation, body, create_time, update_time) FROM stdin;
demo	a550c8e4-2979-40d3-85dd-03107612a175	1	{"name":"demo"}	2026-12-31 15:17:01.512396+00	2026-12-31 15:17:01.512396+00
risk	3163a193-9ee0-4ece-bb42-fe11bfb5a206	1	{"name":"risk","description":"Credit risk","quotas":{"-":{"cpu":"16","memory":"32Gi","gpu":2,"deployments":20}}}	2026-12-31 15:17:26.251831+00	2026-12-31 15:17:26.251831+00
\.


--
-- Data for Name: reservations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.reservations (deployment_uid, run_id, millicores, memory, milligpus) FROM stdin;
8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2		270	845571690	0
9ae36c4e-1530-436a-b9b4-ba3d0975cbe1		20	67108864	1000
f0148e4d-6ee7-4a6c-b869-0ce046cbbb76		0	0	0
\.


--
-- Data for Name: revisions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.revisions (deployment_uid, number, body, outcome, image_digests) FROM stdin;
8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	1	{"number":1,"spec":{"image":"dev.local/hello:1","resources":{"cpu":"20m","memory":"64Mi","memory_limit":"64Mi"},"progress_deadline":"10m","rollout":{"strategy":"surge"},"service":{"port":8080,"protocol":"http","visibility":"public","min_replicas":1,"max_replicas":3,"initial_replicas":1,"autoscaling":{"metric":"concurrency","target":100}}},"author":"bootstrap","create_time":"2026-12-31T15:17:26.777576Z","written_spec":{"image":"dev.local/hello:1","service":{"min_replicas":1}}}	ready	\N
8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	2	{"number":2,"spec":{"image":"dev.local/hello:1","env":{"GREETING":"grüß $(you)","MODE":"lab"},"resources":{"cpu":"20m","memory":"0.1Gi","memory_limit":"0.1Gi"},"probes":{"readiness":{"path":"/healthz","port":8080,"period":"1s","timeout":"1s","failure_threshold":3}},"progress_deadline":"10m","secret_env":{"DB_PASSWORD":{"secret":"db","key":"password"}},"files":{"/etc/app/config.yaml":"threshold: 0.8\\n"},"rollout":{"strategy":"surge"},"route":{"host":"scorer.example.com","gateway":"istio-system/public","prefixes":["/"],"backends":[{"weight":100}]},"pod_overrides":{"metadata":{"annotations":{"example.com/owner":"ada"}}},"service":{"port":8080,"protocol":"http","visibility":"public","min_replicas":1,"max_replicas":3,"initial_replicas":1,"autoscaling":{"metric":"rps","target":7.5}}},"labels":{"team":"risk"},"author":"bootstrap","create_time":"2026-12-31T15:17:46.332763Z","secrets":{"db":{"version":2,"id":"5a963c85-df7c-460a-8b79-7786e5b1b414"}},"written_spec":{"image":"dev.local/hello:1","env":{"GREETING":"grüß $(you)"},"resources":{"memory":"0.1Gi"},"probes":{"readiness":{"path":"/healthz","period":"1s"}},"secret_env":{"DB_PASSWORD":{"secret":"db","key":"password"}},"files":{"/etc/app/config.yaml":"threshold: 0.8\\n"},"route":{"host":"scorer.example.com"},"pod_overrides":{"metadata":{"annotations":{"example.com/owner":"ada"}}},"service":{"min_replicas":1,"autoscaling":{"metric":"rps","target":7.5}}},"written_overrides":{"env":{"MODE":"lab"}},"ingress":{"knative_gateway":"knative-local-gateway.istio-system.svc.cluster.local"}}	ready	\N
9ae36c4e-1530-436a-b9b4-ba3d0975cbe1	1	{"number":1,"spec":{"image":"dev.local/hello:1","resources":{"cpu":"20m","memory":"64Mi","memory_limit":"64Mi","gpu":1,"gpu_type":"t4"},"volumes":[{"name":"data","mount_path":"/data","size":"1Gi","access_mode":"read_write_once"}],"progress_deadline":"10m","rollout":{"strategy":"rolling"},"stateful":{"replicas":1,"ports":[{"name":"http","port":80,"target_port":8080,"protocol":"tcp"}]}},"gpu_type":{"resource":"nvidia.com/gpu"},"author":"bootstrap","create_time":"2026-12-31T15:18:03.420838Z","written_spec":{"image":"dev.local/hello:1","resources":{"gpu":1,"gpu_type":"t4"},"volumes":[{"name":"data","mount_path":"/data","size":"1Gi"}],"stateful":{"ports":[{"name":"http","port":80,"target_port":8080}]}}}	ready	\N
e34cdb36-91a4-4c7b-a3fc-2916c8679d70	1	{"number":1,"spec":{"image":"dev.local/busybox:1","command":["sh","-c","printf \\"one\\\\ntwo \\\\000 three\\\\n\\"; exit $CODE"],"env":{"CODE":"0"},"resources":{"cpu":"20m","memory":"64Mi","memory_limit":"64Mi"},"secret_files":{"/etc/store":{"secret":"db","key":"store"}},"job":{"completions":1,"parallelism":1,"retries":0,"ttl":"0s","trigger":"schedule","schedule":"30 2 29 2 *","time_zone":"Europe/Berlin","max_concurrent_runs":1}},"author":"bootstrap","create_time":"2026-12-31T15:18:20.948044Z","secrets":{"db":{"version":2,"id":"5a963c85-df7c-460a-8b79-7786e5b1b414"}},"written_spec":{"image":"dev.local/busybox:1","command":["sh","-c","printf \\"one\\\\ntwo \\\\000 three\\\\n\\"; exit $CODE"],"env":{"CODE":"0"},"secret_files":{"/etc/store":{"secret":"db","key":"store"}},"job":{"ttl":"0s","schedule":"30 2 29 2 *","time_zone":"Europe/Berlin"}}}	ready	\N
f0148e4d-6ee7-4a6c-b869-0ce046cbbb76	1	{"number":1,"spec":{"image":"dev.local/hello:1","resources":{"cpu":"20m","memory":"64Mi","memory_limit":"64Mi"},"job":{"completions":1,"parallelism":1,"retries":0,"ttl":"24h","trigger":"manual","max_concurrent_runs":10}},"author":"bootstrap","create_time":"2026-12-31T15:18:35.919610Z","written_spec":{"image":"dev.local/hello:1","job":{"trigger":"manual"}}}	ready	\N
\.


--
-- Data for Name: routes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.routes (deployment_uid, host, gateway, prefixes, backends) FROM stdin;
8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	scorer.example.com	istio-system/public	["/"]	[]
\.


--
-- Data for Name: run_logs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.run_logs (deployment_uid, run_id, line, body) FROM stdin;
e34cdb36-91a4-4c7b-a3fc-2916c8679d70	good	0	{"pod":"nightly-52981f33-wpr72","container":"main","time":"2026-12-31T15:18:24.554994111Z","text":"one"}
e34cdb36-91a4-4c7b-a3fc-2916c8679d70	good	1	{"pod":"nightly-52981f33-wpr72","container":"main","time":"2026-12-31T15:18:24.555029848Z","text":"two \\u0000 three"}
e34cdb36-91a4-4c7b-a3fc-2916c8679d70	bad	0	{"pod":"nightly-2a803176-fgz6m","container":"main","time":"2026-12-31T15:18:31.737520403Z","text":"one"}
e34cdb36-91a4-4c7b-a3fc-2916c8679d70	bad	1	{"pod":"nightly-2a803176-fgz6m","container":"main","time":"2026-12-31T15:18:31.737572461Z","text":"two \\u0000 three"}
\.


--
-- Data for Name: runs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.runs (deployment_uid, id, seq, body, object_uid, released, remove_time, removed, cancelled_by, revision) FROM stdin;
e34cdb36-91a4-4c7b-a3fc-2916c8679d70	good	1	{"id":"good","revision":1,"author":"bootstrap","status":{"phase":"succeeded","settled":true,"succeeded_pods":1,"start_time":"2026-12-31T15:18:24Z","finish_time":"2026-12-31T15:18:27Z"},"create_time":"2026-12-31T15:18:21.016676Z","trigger":"manual","secrets":{"db":{"version":2,"id":"5a963c85-df7c-460a-8b79-7786e5b1b414"}}}	b2dac8e7-dd7f-4f81-8b2a-fa199b51c3f7	t	2026-12-31 15:18:27+00	t		1
e34cdb36-91a4-4c7b-a3fc-2916c8679d70	bad	2	{"id":"bad","revision":1,"author":"bootstrap","status":{"phase":"failed","settled":true,"reason":"crash","message":"the container exits with code 3","last_log_lines":["one","two \\u0000 three"],"exit_code":3,"failed_pods":1,"start_time":"2026-12-31T15:18:31Z","finish_time":"2026-12-31T15:18:34Z"},"create_time":"2026-12-31T15:18:21.059335Z","env":{"CODE":"3"},"trigger":"manual","secrets":{"db":{"version":2,"id":"5a963c85-df7c-460a-8b79-7786e5b1b414"}}}	892f9ce9-398d-4f39-bd81-39f4ffc30bf9	t	2026-12-31 15:18:34+00	t		1
\.


--
-- Data for Name: schema_migrations; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.schema_migrations (version, dirty) FROM stdin;
9	f
\.


--
-- Data for Name: secret_pins; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secret_pins (deployment_uid, version_id, run_id) FROM stdin;
8ea3a02c-0ce7-4e8d-bd3b-91cf6b9e11d2	5a963c85-df7c-460a-8b79-7786e5b1b414	
e34cdb36-91a4-4c7b-a3fc-2916c8679d70	5a963c85-df7c-460a-8b79-7786e5b1b414	
\.


--
-- Data for Name: secret_versions; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secret_versions (id, secret_uid, data) FROM stdin;
5a963c85-df7c-460a-8b79-7786e5b1b414	9f8ed5d4-5437-4ffa-9bb2-f823dd098b13	\\xc16c9c268c8dd9ae4c8caff61afdc653ba8dadc857e37ebe43965eea5d3f74759ddaf402e0fda817144ee9cf36517914f38e4f3f92086be481aff6d3276708cf52731a0113f0f37489d5bcb4d137c1b878bbd92edfb6
\.


--
-- Data for Name: secrets; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secrets (uid, project, environment, name, version, version_id, keys, author, create_time, update_time) FROM stdin;
9f8ed5d4-5437-4ffa-9bb2-f823dd098b13	risk	lab	db	2	5a963c85-df7c-460a-8b79-7786e5b1b414	["password", "store"]	bootstrap	2026-12-31 15:17:26.443729+00	2026-12-31 15:17:26.484006+00
\.


--
-- Data for Name: servers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.servers (holder, expire_time) FROM stdin;
UGER2D2VE62XK6BFYXN4GVLQQ3	2026-12-31 15:18:47.190788+00
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tokens (name, hash, author, create_time, expire_time, project, environment, role, identity) FROM stdin;
operator	\\x90985083ce5cf5f79d3ccfdc7d70d0114a101069aaf67cd11a57e94bba37d22c	bootstrap	2026-12-31 15:17:26.351322+00	2027-03-31 15:17:26.351322+00			admin	\N
ci	\\xe248eb230844ee09def6d65804862231253af9eafdb09973c1dee2d47cdf2bae	bootstrap	2026-12-31 15:17:26.400561+00	2027-01-01 15:17:26.400561+00	risk	lab	deployer	\N
\.


--
-- Data for Name: tombstones; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.tombstones (uid, "time") FROM stdin;
7e53c95e-517c-4c86-b6e0-7b433e9e72a0	2026-12-31 15:18:37.538653+00
\.


--
-- Name: audit_seq_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.audit_seq_seq', 22, true);


--
-- Name: events_seq_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.events_seq_seq', 22, true);


--
-- Name: runs_seq_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.runs_seq_seq', 2, true);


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
-- PostgreSQL database dump complete
--

\unrestrict CCTGFhKmKgXdEgzBPaGhnEWj1CB7chjXPjJCB155kMOu6aZGQfHXTTO2VTwPyZd

