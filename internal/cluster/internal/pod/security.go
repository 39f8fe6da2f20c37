package pod

import (
	corev1 "k8s.io/api/core/v1"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func podSecurity(s *berthv1.Security) *corev1.PodSecurityContext {
	if s == nil {
		return nil
	}
	context := &corev1.PodSecurityContext{RunAsUser: id(s.RunAsUser), RunAsGroup: id(s.RunAsGroup), FSGroup: id(s.FsGroup), RunAsNonRoot: s.RunAsNonRoot}
	if s.GetSeccomp() != "" {
		context.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	if context.Size() == 0 {
		return nil // Knative takes even an empty one only with a feature flag.
	}
	return context
}

func containerSecurity(s *berthv1.Security) *corev1.SecurityContext {
	if s == nil {
		return nil
	}
	context := &corev1.SecurityContext{ReadOnlyRootFilesystem: s.ReadOnlyRootFilesystem, AllowPrivilegeEscalation: s.AllowPrivilegeEscalation}
	if add, drop := capabilities(s.GetAddCapabilities()), capabilities(s.GetDropCapabilities()); add != nil || drop != nil {
		context.Capabilities = &corev1.Capabilities{Add: add, Drop: drop}
	}
	if context.Size() == 0 {
		return nil
	}
	return context
}

func id(n *int32) *int64 {
	if n == nil {
		return nil
	}
	return new(int64(*n))
}

func capabilities(names []string) (list []corev1.Capability) {
	for _, name := range names {
		list = append(list, corev1.Capability(name))
	}
	return list
}
