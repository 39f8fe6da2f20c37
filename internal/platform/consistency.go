package platform

import (
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// maxSpecBytes keeps what is rendered from a spec well below the 1.5 MiB that etcd takes.
const maxSpecBytes = 256 << 10

// checkConsistency returns what is wrong between the fields of a resolved spec.
// The protos' rules judge one field at a time, and know nothing of defaults.
func checkConsistency(spec *berthv1.Spec) Violations {
	_, v := scheduleOf(spec.GetJob())
	if size := proto.Size(spec); size > maxSpecBytes {
		v.Add("spec", "takes %d KiB, and the limit is %d KiB", (size+1023)>>10, maxSpecBytes>>10)
	}
	if spec.GetJob() != nil && spec.GetProgressDeadline() != "" {
		v.Add("spec.progress_deadline", "does not apply to a job; set spec.job.deadline")
	}
	if spec.GetStateful() == nil && len(spec.GetVolumes()) > 0 {
		v.Add("spec.volumes", "are for stateful deployments, not for a %s", spec.Kind())
	}
	if s := spec.GetService(); s.GetMinReplicas() > s.GetMaxReplicas() {
		v.Add("spec.service.min_replicas", "%d is above the max_replicas of %d", s.GetMinReplicas(), s.GetMaxReplicas())
	} else if s.GetInitialReplicas() > s.GetMaxReplicas() {
		v.Add("spec.service.initial_replicas", "%d is above the max_replicas of %d", s.GetInitialReplicas(), s.GetMaxReplicas())
	}
	for name, probe := range probes(spec) {
		if probe.GetPort() == 0 && len(probe.GetCommand()) == 0 {
			v.Add("spec.probes."+name+".port", "is required, as the deployment has no port to take")
		}
	}

	for _, name := range slices.Sorted(maps.Keys(spec.GetSecretEnv())) {
		if _, twice := spec.GetEnv()[name]; twice {
			v.Add(fmt.Sprintf("spec.secret_env[%q]", name), "is in env too")
		}
	}
	checkPaths(&v, spec)

	volumes, ports := spec.GetVolumes(), spec.GetStateful().GetPorts()
	unique(&v, "spec.volumes", "name", volumes, (*berthv1.Volume).GetName)
	unique(&v, "spec.volumes", "mount_path", volumes, func(x *berthv1.Volume) string { return path.Clean(x.GetMountPath()) })
	unique(&v, "spec.stateful.ports", "name", ports, (*berthv1.Port).GetName)
	unique(&v, "spec.stateful.ports", "port", ports, func(p *berthv1.Port) string { return fmt.Sprint(p.GetPort(), "/", p.GetProtocol()) })
	return v
}

// checkPaths refuses a file that is in the way of anything else that is mounted.
func checkPaths(v *Violations, spec *berthv1.Spec) {
	type mount struct{ field, path string }
	var mounts []mount
	for _, file := range slices.Sorted(maps.Keys(spec.GetFiles())) {
		mounts = append(mounts, mount{fmt.Sprintf("spec.files[%q]", file), file})
	}
	for _, file := range slices.Sorted(maps.Keys(spec.GetSecretFiles())) {
		mounts = append(mounts, mount{fmt.Sprintf("spec.secret_files[%q]", file), file})
	}
	files := len(mounts)
	for i, volume := range spec.GetVolumes() {
		mounts = append(mounts, mount{fmt.Sprintf("spec.volumes[%d]", i), path.Clean(volume.GetMountPath())})
		if strings.HasPrefix(volume.GetName(), "berth-") {
			v.Add(fmt.Sprintf("spec.volumes[%d].name", i), "must not start with berth-, which names the volumes of files and secrets")
		}
	}
	for i, file := range mounts[:files] {
		for j, other := range mounts {
			if i < j && other.path == file.path || strings.HasPrefix(other.path, file.path+"/") {
				v.Add(file.field, "is in the way of %s", other.field)
			}
		}
	}
}

func unique[T any](v *Violations, list, field string, items []T, key func(T) string) {
	first := map[string]int{}
	for i, item := range items {
		if j, repeated := first[key(item)]; repeated {
			v.Add(fmt.Sprintf("%s[%d].%s", list, i, field), "%s is also that of %s[%d]", key(item), list, j)
		} else {
			first[key(item)] = i
		}
	}
}

// probes yields the probes that a spec has, by their field names.
func probes(spec *berthv1.Spec) iter.Seq2[string, *berthv1.Probe] {
	return func(yield func(string, *berthv1.Probe) bool) {
		all := spec.GetProbes()
		names := []string{"readiness", "liveness", "startup"}
		for i, probe := range []*berthv1.Probe{all.GetReadiness(), all.GetLiveness(), all.GetStartup()} {
			if probe != nil && !yield(names[i], probe) {
				return
			}
		}
	}
}
