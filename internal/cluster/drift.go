package cluster

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// driftOf says what someone has done to an object that is not current, or
// returns "" if the write that it needs is a step of Berth's own.
func driftOf(w workload.Workload, wanted, live workload.Object) string {
	switch {
	case !w.Applied() || live != nil && (!w.Owns(live) || live.GetDeletionTimestamp() != nil):
	case live == nil:
		if w.Revision.GetOutcome() != berthv1.PhasePending {
			return describe(wanted) + " was deleted"
		}
	// An edit may also have taken the annotation, or have changed what is rendered.
	case live.GetAnnotations()[annotationApplied] == appliedHash(wanted) || w.Deployment.GetStatus().GetPhase() == berthv1.PhaseReady || w.Deployment.GetHeld() && w.WasReady():
		if field := edited(wanted, live); field != "" {
			return fmt.Sprintf("%s was edited at %s", describe(wanted), field)
		}
	}
	return ""
}

// edited returns the first field that Berth sets and someone has changed, or "".
// What the cluster or others have added is no edit: an apply would leave it too.
func edited(wanted, live workload.Object) string {
	want, wantErr := encode(wanted)
	have, haveErr := encode(live)
	if wantErr != nil || haveErr != nil {
		return "a field that cannot be read"
	}
	path, _ := lacks(have.Object, want.Object)
	return strings.TrimPrefix(path, ".")
}

// lacks reports whether, and where, a JSON value lacks something that another has.
func lacks(have, want any) (path string, found bool) {
	switch want := want.(type) {
	case nil:
		return "", false
	case map[string]any:
		fields, _ := have.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(want)) {
			if path, found := lacks(fields[name], want[name]); found {
				return "." + name + path, true
			}
		}
		return "", false
	case []any:
		items, _ := have.([]any)
		for i, value := range want {
			if _, isObject := value.(map[string]any); !isObject {
				return "", !reflect.DeepEqual(items, want) // Such as a command, which is one value.
			}
			if !slices.ContainsFunc(items, func(item any) bool { _, found := lacks(item, value); return !found }) {
				if i < len(items) {
					path, _ = lacks(items[i], value)
				}
				return fmt.Sprintf("[%d]%s", i, path), true
			}
		}
		return "", false
	}
	return "", have != want
}
