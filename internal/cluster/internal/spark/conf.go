package spark

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

const pythonMemory = "spark.executor.pyspark.memory"

var (
	// ownSettings are those that the spec has fields for, or that the operator sets.
	ownSettings = regexp.MustCompile(`^spark\.(master|remote|submit\.deployMode|(driver|executor)\.(cores|memory|memoryOverhead|instances)|` +
		`dynamicAllocation\.(enabled|(min|max|initial)Executors))$`)
	// Most of spark.kubernetes changes the pods behind the back of the limits, or
	// reads a file where the operator runs spark-submit. These do neither.
	harmlessSettings = regexp.MustCompile(`^spark\.kubernetes\.(allocation\..*|dynamicAllocation\..*|local\.dirs\.tmpfs|` +
		`executor\.(deleteOnTermination|apiPollingInterval|missingPodDetectDelta)|(driver|submission)\.(request|connection)Timeout)$`)
	// memorySettings are what Spark adds to an executor's pod.
	memorySettings = []string{pythonMemory, "spark.memory.offHeap.size"}
	// deviceSetting asks for devices in a pod.
	deviceSetting = regexp.MustCompile(`^spark\.(driver|executor)\.resource\..*\.amount$`)
	sparkSize     = regexp.MustCompile(`^([0-9]{1,12})(b|[kmgt]b?)?$`)
	// fileSettings list files, which spark-submit would take from the operator's own disk.
	fileSettings = []string{"spark.jars", "spark.files", "spark.archives", "spark.submit.pyFiles", "spark.kerberos.keytab", "spark.jars.ivySettings"}
)

func checkSetting(spec *berthv1.Spark, key string) string {
	switch value := spec.GetConf()[key]; {
	case ownSettings.MatchString(key):
		return "is set by Berth, from spark.driver, spark.executor and spark.dynamic_allocation"
	case strings.HasPrefix(key, "spark.kubernetes.") && !harmlessSettings.MatchString(key):
		return "is set by Berth; the spec's own fields, or pod_overrides, describe the pods"
	case slices.Contains(memorySettings, key):
		if _, ok := settingMebibytes(key, value); !ok {
			return fmt.Sprintf("%q is not a size as Spark writes them, such as 512m or 2g", value)
		}
	case deviceSetting.MatchString(key):
		role := deviceSetting.FindStringSubmatch(key)[1]
		if gpus := map[string]*berthv1.SparkProcess{"driver": spec.GetDriver(), "executor": spec.GetExecutor()}[role].GetGpu(); value != strconv.Itoa(int(gpus)) {
			return fmt.Sprintf("must be %d, as spark.%s.gpu is", gpus, role)
		}
	case slices.Contains(fileSettings, key):
		for file := range strings.SplitSeq(value, ",") {
			if !isReachable(strings.TrimSpace(file)) {
				return fmt.Sprintf("%q must be a URL; for a file in the image or in files, write local:///path", file)
			}
		}
	}
	return ""
}

// isReachable reports whether the pods can get a file by themselves.
func isReachable(file string) bool {
	parsed, err := url.Parse(file)
	return err == nil && parsed.Scheme != "" && parsed.Scheme != "file"
}

// settingMebibytes reads one of the memorySettings, rounding up.
func settingMebibytes(key, value string) (size int64, ok bool) {
	match := sparkSize.FindStringSubmatch(strings.ToLower(strings.TrimSpace(value)))
	if match == nil {
		return 0, false
	}
	unit := cmp.Or(match[2], "b")
	if match[2] == "" && key == pythonMemory {
		unit = "m"
	}
	n, _ := strconv.ParseFloat(match[1], 64)
	return int64(math.Ceil(math.Ldexp(n, 10*strings.IndexByte("bkmgt", unit[0])-20))), true
}
