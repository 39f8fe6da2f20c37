package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func execute(t *testing.T, args string) (string, error) {
	var out bytes.Buffer
	root := rootCommand()
	root.SetArgs(strings.Fields(args))
	root.SetOut(&out)
	root.SetErr(&out)
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func TestSimulate(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("nodes.csv", []byte("cpu_milli,memory_mib,gpu\n1,1,10\n"), 0o600))
	require.NoError(t, os.WriteFile("pods.csv", []byte("cpu_milli,memory_mib,num_gpu,gpu_milli\n0,0,1,400\n"), 0o600))
	out, err := execute(t, "simulate --nodes nodes.csv --pods pods.csv --seed 3 -o json")
	require.NoError(t, err)
	var figures map[string]any
	require.NoError(t, json.Unmarshal([]byte(out), &figures))
	assert.Equal(t, []any{80.0, 80.0}, []any{figures["allocated_pct_at_100"], figures["allocated_pct_at_130"]})

	for args, want := range map[string]string{
		"simulate --pods pods.csv":                   "--nodes is required",
		"simulate --nodes pods.csv --pods nodes.csv": "--nodes pods.csv: line 1: has no column gpu;",
		"simulate -o yaml":                           "--output",
		"run --scheduler-names default-scheduler":    "kube-scheduler binds too",
		"run --kubeconfig none":                      "--kubeconfig",
	} {
		_, err := execute(t, args)
		assert.ErrorContains(t, err, want)
	}
}

func TestPrice(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("p.csv", []byte("type,vcpu,memory_mib,gpu,usd_per_hour,spot_usd_per_hour\n"+
		"dear,8,32768,1,2,0.1\ncheap,4,16384,1,1,\nslice,8,32768,0.5,0.5,\nunpriced,4,16384,1,,\ntight,4,16383,1,0.2,\n"), 0o600))
	for flags, want := range map[string]string{"": "[{cheap 1} {dear 2}]", "--market any --limit 2": "[{dear 0.1} {cheap 1}]", "--arch arm64": "[]"} {
		out, err := execute(t, "price --cpu 4 --memory 16Gi --gpu 1 --catalog p.csv -o json "+flags)
		require.NoError(t, err)
		var answer struct {
			Offerings []struct {
				Type string
				USD  float64 `json:"usd_per_hour"`
			}
		}
		require.NoError(t, json.Unmarshal([]byte(out), &answer))
		assert.Equal(t, want, fmt.Sprint(answer.Offerings))
	}
	out, err := execute(t, "price --cpu 4 --memory 16Gi --gpu 1 --limit 1")
	require.NoError(t, err)
	assert.Regexp(t, `\ng4dn.xlarge +aws +on-demand .* 0.5260\n`, out)
	for flags, want := range map[string]string{
		"--cloud aws --cpu 4 --memory 16Gi --gpu 1 --limit 1 --disk 100Gi": `g4dn.xlarge .* 0.537`,
		"--cloud gce --gpu-type t4 --limit 1":                              `n1-standard-4.1xt4 .* 0.5400`, "--cloud aws --market spot": "no spot prices", "--gpu-type nvidia-l4": `known ones are .*"l4"`,
	} {
		out, err := execute(t, "price "+flags)
		require.NoError(t, err)
		assert.Regexp(t, want, out)
	}
	for _, flags := range []string{"--memory 16", "--memory 16GB", "--disk 100", "--cpu -1", "--market cheap", "--cloud other", "--catalog none"} {
		_, err := execute(t, "price "+flags)
		assert.ErrorContains(t, err, strings.Fields(flags)[0])
	}
}

func TestABadConfigurationNamesItsField(t *testing.T) {
	t.Chdir(t.TempDir())
	const valid = "installation: test\nlocal: {socket: none}\n"
	for content, want := range map[string]string{
		"local: {socket: none}":                                                         "installation: is required",
		valid + "aws: {region: a}":                                                      "exactly one of",
		valid + "machines: {disk_gb: 1}":                                                `line 3: machines: has no field "disk_gb"`,
		valid + "machines: {disk_gib: 100Gi}":                                           "machines.disk_gib: must be a whole number",
		valid + "machines: {user_data: '{{.Label}}'}":                                   "machines.user_data",
		valid + "machines: {user_data: join}":                                           "--node-labels",
		valid + "machines: {ingress: [{ports: [80]}]}":                                  "machines.ingress[0].sources",
		valid + "node_groups: {limits: {usd_per_hour: $5}}":                             "node_groups.limits.usd_per_hour: must be a number",
		valid + "node_groups: {limits: {memory: 512}}":                                  "node_groups.limits.memory",
		valid + "node_groups: {utilization: 50}":                                        "node_groups.utilization",
		valid + "node_groups: {nodes: ['3:1:a']}":                                       "node_groups.nodes[0]",
		valid + "node_groups: {create: {types: [a], taints: [a]}}":                      "node_groups.create.taints[0]",
		valid + "node_groups: {create: {types: [a], labels: {berth.dev/market: spot}}}": "node_groups.create.labels",
		valid + "cluster_autoscaler: {listen: ':8086'}":                                 "client_ca",
		valid + "cells: {node: {address: here}}":                                        "cells.node.address",
		valid + "cells: {node: {memory: 512}}":                                          "cells.node.memory",
		valid + "cells: {standby: [{type: a}]}":                                         "cells.standby[0].count",
		valid + "cells: {allow: {routes: [10.0.0.1]}}":                                  "cells.allow.routes[0]",
		valid + "cells: {cloud_init: '#!/bin/sh'}":                                      "cells.cloud_init: is not a cloud-config",
		valid + "cells: {cloud_init: 'a: " + strings.Repeat("b", 16<<10) + "'}":         "cells.cloud_init: comes to",
		valid + "cells: {parameter_store: true}":                                        "cells.parameter_store: is for AWS alone",
		valid + "cells: {healthy_timeout: 90}":                                          "cells.healthy_timeout: must be a duration",
		"installation: test\naws: {region: a, ecs: {cluster: b}}\ncells: {}":            "aws.vpc: is required\naws.ecs.execution_role: is required",
		valid + "prices: {catalog: none.csv}":                                           "prices.catalog",
	} {
		require.NoError(t, os.WriteFile("c.yaml", []byte(content), 0o600))
		_, err := execute(t, "run --kubeconfig none --config c.yaml")
		assert.ErrorContains(t, err, want)
	}
}
