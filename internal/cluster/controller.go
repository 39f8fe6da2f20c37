// Package cluster is Berth's only way to a Kubernetes cluster. A Controller
// applies, observes and deletes deployments, and reads their pods and logs. It
// keeps no state: what it needs is in its arguments or in the cluster.
package cluster

import (
	"fmt"
	"net/http"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

// A Controller acts on one cluster. It is safe for concurrent use.
type Controller struct {
	installation string
	secrets      SecretReader
	config       *rest.Config
	http         *http.Client
	objects      dynamic.Interface
	typed        kubernetes.Interface
	// check may be nil.
	check WriteCheck
}

// New returns a Controller without calling the cluster. It marks what it
// creates with the installation's id, and changes nothing that lacks the mark.
func New(config *rest.Config, installation string, secrets SecretReader) (*Controller, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = fieldManager
	config.WarningHandler = rest.NoWarnings{}
	if config.QPS == 0 {
		config.QPS, config.Burst = 200, 400
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("set up the connection: %w", err)
	}
	c := &Controller{installation: installation, secrets: secrets, config: config, http: client}
	if c.objects, err = dynamic.NewForConfigAndClient(config, client); err != nil {
		return nil, fmt.Errorf("set up the dynamic client: %w", err)
	}
	if c.typed, err = kubernetes.NewForConfigAndClient(config, client); err != nil {
		return nil, fmt.Errorf("set up the typed client: %w", err)
	}
	return c, nil
}

func (c *Controller) workload(deployment *berthv1.Deployment, revision *berthv1.Revision) workload.Workload {
	return workload.Workload{Installation: c.installation, Deployment: deployment, Revision: revision}
}
