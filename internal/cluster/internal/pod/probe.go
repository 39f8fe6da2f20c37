package pod

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

func probe(p *berthv1.Probe) *corev1.Probe {
	if p == nil {
		return nil
	}
	rendered := &corev1.Probe{
		InitialDelaySeconds: workload.Seconds(p.GetInitialDelay()),
		PeriodSeconds:       workload.Seconds(p.GetPeriod()),
		TimeoutSeconds:      workload.Seconds(p.GetTimeout()),
		FailureThreshold:    p.GetFailureThreshold(),
	}
	switch port := intstr.FromInt32(p.GetPort()); {
	case p.GetPath() != "":
		rendered.HTTPGet = &corev1.HTTPGetAction{Path: p.GetPath(), Port: port}
	case p.GetTcp():
		rendered.TCPSocket = &corev1.TCPSocketAction{Port: port}
	case p.GetGrpc():
		rendered.GRPC = &corev1.GRPCAction{Port: p.GetPort()}
	default:
		rendered.Exec = &corev1.ExecAction{Command: p.GetCommand()}
	}
	return rendered
}
