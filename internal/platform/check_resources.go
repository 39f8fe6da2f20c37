package platform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster"
)

func (s survey) spark() finding {
	operator := s.capabilities.GetSpark()
	if operator == nil {
		return found("the Spark operator is not installed, which rules out spark").
			warns("install the Kubeflow Spark operator, 2.4 or later, with its webhook and for all namespaces")
	}
	var causes, fixes []string
	if !operator.GetSuspend() {
		causes = append(causes, "the operator cannot suspend an application")
		fixes = append(fixes, "upgrade the operator and its custom resource definitions to 2.4 or later")
	}
	if !operator.GetWebhook() {
		causes = append(causes, "the operator's webhook is not installed")
		fixes = append(fixes, "set webhook.enable=true in the operator's Helm chart")
	}
	ungranted := slices.DeleteFunc(slices.Clone(s.lacks), func(p cluster.Permission) bool { return p.Purpose != cluster.ForSparkDrivers })
	for _, permission := range ungranted {
		causes = append(causes, "Berth's account lacks, and so cannot give a driver, "+permission.String())
	}
	if len(ungranted) > 0 {
		fixes = append(fixes, "bind the ClusterRole berth-spark to Berth's account: "+applyRoles)
	}
	if len(causes) > 0 {
		return found("spark cannot run:%s", itemized(causes)).warns("%s", strings.Join(fixes, "; "))
	}
	return found("Spark applications can run")
}

func (s survey) storage() finding {
	named := s.environment.GetDefaults().GetStorageClass()
	var (
		names []string
		class *berthv1.StorageClass
	)
	for _, c := range s.capabilities.GetStorageClasses() {
		if names = append(names, c.GetName()); c.GetName() == named || named == "" && c.GetIsDefault() {
			class = c
		}
	}
	switch {
	case class == nil && named != "":
		return found("defaults.storage_class is %q, which is not among the cluster's %q", named, names).fails("create that StorageClass, or name another %s", byApply)
	case len(names) == 0:
		return found("the cluster has no StorageClass, which rules out new volumes").warns("install a storage driver and create a StorageClass")
	case class == nil:
		return found("none of %q is the default, so each new volume must name its storage_class", names).
			warns("set defaults.storage_class %s, or: kubectl annotate --overwrite storageclass %s storageclass.kubernetes.io/is-default-class=true", byApply, names[0])
	case !class.GetExpandable():
		return found("new volumes get the class %s, in which they cannot grow", class.GetName()).
			warns(`if its driver can resize them: kubectl patch storageclass %s -p '{"allowVolumeExpansion":true}'`, class.GetName())
	}
	return found("new volumes get the class %s, and can grow", class.GetName())
}

// gpus never fails: a node group that has scaled to zero offers nothing for now.
func (s survey) gpus() finding {
	types, offered := s.environment.GetGpuTypes(), s.capabilities.GetExtendedResources()
	if len(types) == 0 {
		return found("the environment has no gpu_types, and the nodes offer %d %s", offered[defaultGPUResource], defaultGPUResource)
	}
	var absent []string
	names := slices.Sorted(maps.Keys(types))
	for _, name := range names {
		if resource := cmp.Or(types[name].GetResource(), defaultGPUResource); offered[resource] == 0 {
			absent = append(absent, name+": "+resource)
		}
	}
	if len(absent) > 0 {
		return found("no node offers the resource of these gpu_types, so their pods would wait:%s", itemized(absent)).
			warns("add such nodes and their vendor's device plugin, or correct the type's resource %s", byApply)
	}
	return found("the nodes offer the resource of each of %s", strings.Join(names, ", "))
}
