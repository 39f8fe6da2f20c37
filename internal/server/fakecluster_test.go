//go:build integration

package server_test

import (
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// A fakeCluster notes who signs in. Every deployment has the pods app-0 to
// app-2 on it, and each has logged its name.
type fakeCluster struct {
	*httptest.Server
	// caller is the last request's Authorization header, or "certificate".
	caller atomic.Value
	// failing makes it hang up in the middle of each response.
	failing atomic.Bool
}

func newFakeCluster(t *testing.T) *fakeCluster {
	c := &fakeCluster{}
	c.Server = httptest.NewUnstartedServer(c)
	c.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	c.StartTLS()
	t.Cleanup(c.Close)
	return c
}

func (c *fakeCluster) ca() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate().Raw})
}

// fields returns those of a ClusterConnection, without credentials.
func (c *fakeCluster) fields() string {
	return fmt.Sprintf("server: %q, ca_certificate: %q", c.URL, c.ca())
}

func (c *fakeCluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if c.caller.Store(r.Header.Get("Authorization")); len(r.TLS.PeerCertificates) > 0 {
		c.caller.Store("certificate")
	}
	w.Header().Set("Content-Type", "application/json")
	switch resource := path.Base(r.URL.Path); {
	case c.failing.Load():
		w.Header().Set("Content-Length", "100")
	case resource == "log":
		fmt.Fprintln(w, "2026-03-01T12:00:00Z hello from", path.Base(path.Dir(r.URL.Path)))
	case resource == "pods":
		_ = json.NewEncoder(w).Encode(podsFor(r.URL.Query().Get("labelSelector")))
	default:
		fmt.Fprint(w, `{"apiVersion": "v1", "kind": "List", "items": []}`)
	}
}

func podsFor(selector string) corev1.PodList {
	list := corev1.PodList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}}
	for _, name := range []string{"app-0", "app-1", "app-2"} {
		list.Items = append(list.Items, corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Merge(must(labels.ConvertSelectorToLabelsMap(selector)), labels.Set{"berth.dev/run": "apply-1"})},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}},
			Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{
				{Name: "main", ContainerID: name, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
			}},
		})
	}
	return list
}
