package spark

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// Access returns the Role and RoleBinding with which a driver runs its executors.
func Access(w workload.Workload) []workload.Object {
	driver, _ := Processes(w)
	name := w.Deployment.GetName() + "-spark-driver"
	role := &rbacv1.Role{ObjectMeta: w.Meta(name), Rules: []rbacv1.PolicyRule{{
		APIGroups: []string{""},
		Resources: []string{"configmaps", "persistentvolumeclaims", "pods", "services"},
		Verbs:     []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
	}}}
	binding := &rbacv1.RoleBinding{
		ObjectMeta: w.Meta(name),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: w.Namespace(), Name: pod.Override(driver, pod.Template(driver)).Spec.ServiceAccountName}},
	}
	return []workload.Object{role, binding}
}
