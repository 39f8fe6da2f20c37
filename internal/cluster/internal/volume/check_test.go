package volume_test

import (
	"testing"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/fixture"
	"github.com/berth-ml/berth/internal/cluster/internal/volume"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func TestCheck(t *testing.T) {
	classes := fixture.Parse[berthv1.Capabilities]("storage_classes: [{name: fixed, is_default: true}, {name: elastic, expandable: true}]")
	with := func(fields string) workload.Workload {
		return fixture.Workload(1, "{stateful: {}, volumes: [{name: data, "+fields+"}]}")
	}

	for name, test := range map[string]struct {
		before, after string
		capabilities  *berthv1.Capabilities
		want          string
	}{
		"the default class":          {"", "size: 1Gi", classes, ""},
		"no default class":           {"", "size: 1Gi", &berthv1.Capabilities{StorageClasses: classes.GetStorageClasses()[1:]}, "storage_class: is required"},
		"no class at all":            {"", "size: 1Gi", &berthv1.Capabilities{}, "storage_class: the cluster has no storage class"},
		"an unknown class":           {"", "size: 1Gi, storage_class: fast", classes, `storage_class: "fast" is not among the cluster's storage classes ["fixed" "elastic"]`},
		"a cluster not reached yet":  {"", "size: 1Gi, storage_class: fast", nil, ""},
		"another spelling":           {"size: 1Gi", "size: 1024Mi, storage_class: fixed", classes, ""},
		"another class":              {"size: 1Gi", "size: 1Gi, storage_class: elastic", classes, "storage_class: cannot change once the volume exists; add a volume"},
		"shrinking":                  {"size: 1Gi", "size: 1G", nil, "size: cannot shrink from 1Gi to 1G; add a volume"},
		"growing":                    {"size: 1Gi, storage_class: elastic", "size: 2Gi, storage_class: elastic", classes, ""},
		"growing where it may not":   {"size: 1Gi", "size: 2Gi", classes, `size: cannot grow from 1Gi, as storage class "fixed"`},
		"another access mode":        {"size: 1Gi", "size: 1Gi, access_mode: read_write_many", classes, "access_mode: cannot change"},
		"scratch needs no class":     {"", "scratch: true", &berthv1.Capabilities{}, ""},
		"nor has it data to lose":    {"scratch: true, size: 2Gi", "size: 1Gi", classes, ""},
		"a class that is gone since": {"size: 1Gi, storage_class: old", "size: 1Gi, storage_class: old", classes, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var previous *berthv1.Revision
			if test.before != "" {
				previous = with(test.before).Revision
			}
			var want []string
			if test.want != "" {
				want = []string{"spec.volumes[0]." + test.want}
			}
			fixture.AssertViolations(t, want, volume.Check(with(test.after), previous, test.capabilities))
		})
	}
}
