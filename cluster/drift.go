package cluster

import (
	"reflect"
	"slices"

	"github.com/berth-ml/berth/cluster/internal/workload"
)

// drifted reports whether someone has changed a field that Berth sets. What
// the cluster or others have added is no drift: an apply would leave it too.
func drifted(wanted, live workload.Object) bool {
	want, wantErr := encode(wanted)
	have, haveErr := encode(live)
	return wantErr != nil || haveErr != nil || !covers(have.Object, want.Object)
}

// covers reports whether a JSON value has all that another has.
func covers(have, want any) bool {
	switch want := want.(type) {
	case nil:
		return true
	case map[string]any:
		fields, _ := have.(map[string]any)
		for name, value := range want {
			if !covers(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := have.([]any)
		for _, value := range want {
			if _, isObject := value.(map[string]any); !isObject {
				return reflect.DeepEqual(items, want) // Such as a command, which is one value.
			}
			if !slices.ContainsFunc(items, func(item any) bool { return covers(item, value) }) {
				return false
			}
		}
		return true
	}
	return have == want
}
