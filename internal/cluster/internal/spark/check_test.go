package spark_test

import (
	"testing"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
)

func TestCheckRefusesWhatSparkCannotRun(t *testing.T) {
	for fields, want := range map[string][]string{
		`main: "s3a://code/etl.py"`:                        nil,
		`main: "local:///etl.jar", main_class: Etl`:        nil,
		`main: /app/etl.py`:                                {`spec.spark.main: "/app/etl.py" must be a URL`},
		`main: "file:///app/etl.py"`:                       {`spec.spark.main: "file:///app/etl.py" must be a URL`},
		`main: "local:///etl.jar"`:                         {"spec.spark.main_class: is required"},
		`main_class: Etl`:                                  {"spec.spark.main_class: is for a jar"},
		`driver: {memory: 512Mi}, executor: {memory: 1G}`:  nil,
		`driver: {memory: 512M}, executor: {memory: 10Mi}`: {"spec.spark.driver.memory: 512M is below", "spec.spark.executor.memory: 10Mi is below"},

		`conf: {spark.sql.shuffle.partitions: "8", spark.kubernetes.allocation.batch.size: "9"}`: nil,
		`conf: {spark.jars: "local:///a.jar, s3a://code/b.jar"}`:                                 nil,

		`conf: {spark.jars: "local:///a.jar,/b.jar"}`: {`spec.spark.conf["spark.jars"]: "/b.jar" must be a URL`},
		`conf: {spark.executor.memory: 9g}`:           {`spec.spark.conf["spark.executor.memory"]: is set by Berth, from`},
		`conf: {spark.kubernetes.namespace: other}`:   {`spec.spark.conf["spark.kubernetes.namespace"]: is set by Berth; the spec's`},
	} {
		t.Run(fields, func(t *testing.T) { fixture.AssertViolations(t, want, kind.Check(run("spark: {"+fields+"}"), nil)) })
	}
}

func TestCheckSaysWhatTheOperatorLacks(t *testing.T) {
	for capabilities, want := range map[string][]string{
		"spark: {suspend: true, webhook: true}": nil,
		"{}":                                    {"spec.spark: needs the Spark operator, which"},
		"spark: {webhook: true}":                {"spec.spark: needs version 2.4 or later"},
		"spark: {suspend: true}":                {"spec.spark: needs the Spark operator's webhook"},
	} {
		fixture.AssertViolations(t, want, kind.Check(run("spark: {}"), fixture.Parse[berthv1.Capabilities](capabilities)))
	}
}
