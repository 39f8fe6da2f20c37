//go:build e2e && full

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// sparkSpec runs a Python script.
func sparkSpec(script, more string) string {
	return fmt.Sprintf(`image: "dev.local/spark:4", files: {/app/main.py: %q}, spark: {main: "local:///app/main.py", version: 4.1.2,
		driver: {cpu: 100m, memory: 0.5Gi}, %s}`, script, more)
}

// They take turns, and run alone: each starts several JVMs, which time out when they are starved of CPU.
func TestSpark(t *testing.T) {
	t.Run("executors get the files, secrets and GPUs of a run by hand", func(t *testing.T) {
		d := newDeployment(t)
		d.berth("secret", "set", "db", "--from-literal", "password=s3cret")
		d.apply(sparkSpec(`import os, sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
def look(_):
    return [os.environ["PASSWORD"], os.environ["DAY"], os.environ["NVIDIA_VISIBLE_DEVICES"][:4], os.path.exists("/app/main.py")]
print("SEEN", sys.argv[1:], spark.conf.get("spark.executor.memory"), spark.conf.get("spark.note"), spark.sparkContext.parallelize([0], 1).map(look).first())
`, `trigger: manual, conf: {spark.note: "a b"}, executor: {cpu: 100m, memory: 512Mi, gpu: 1}, dynamic_allocation: {max_executors: 1}`) +
			", secret_env: {PASSWORD: {secret: db, key: password}}")
		r := d.run("--id", "day-1", "--env", "DAY=$monday", "--", "two words")
		require.Zero(t, r.code, r.stderr)
		assert.Contains(t, d.berth("logs", d.name), `SEEN ['two words'] 512m a b ['s3cret', '$monday', 'GPU-', True]`)
	})

	t.Run("a failure names its cause, and its log outlives its pods", func(t *testing.T) {
		d := newDeployment(t)
		status, told := d.applyBroken(sparkSpec("from pyspark.sql import SparkSession\nSparkSession.builder.getOrCreate()\nraise ValueError('no such table')",
			"ttl: 0s, executor: {cpu: 100m, memory: 512Mi}, dynamic_allocation: {max_executors: 1}"))
		assert.Equal(t, berthv1.ReasonCrash, status.GetReason())
		assert.Contains(t, told, "last log line: ValueError: no such table")
		eventually(t, func(c *assert.CollectT) { assert.Empty(c, d.pods(c)) })
		assert.Contains(t, d.berth("logs", d.name), "ValueError: no such table")
	})

	t.Run("a class on the JVM succeeds, and leaves nothing behind", func(t *testing.T) {
		d := newProject(t).deployment(strings.Repeat("x", 52))
		d.apply(`image: "dev.local/spark:4", files: {/a.py: "print('from the JVM')"}, args: [/a.py, ""], spark: {version: 4.1.2,
			main: "local:///opt/spark/jars/spark-core_2.13-4.1.2.jar", main_class: org.apache.spark.deploy.PythonRunner, driver: {cpu: 100m, memory: 512Mi}}`)
		assert.Contains(t, d.berth("logs", d.name), "from the JVM")
		d.berth("delete", d.name)
		assert.Empty(t, d.kubectl("get", "sparkapplications,pods,roles,rolebindings,serviceaccounts", "-l", "berth.dev/deployment", "-o", "name"))
	})
}
