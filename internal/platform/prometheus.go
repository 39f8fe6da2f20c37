package platform

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/guard"
)

// Prometheus returns what answers the queries of an environment's gates.
func (p *Platform) Prometheus(ctx context.Context, environment string) (guard.Prometheus, error) {
	stored, err := p.store.Environment(ctx, environment)
	if err != nil {
		return guard.Prometheus{}, err
	}
	secret, err := p.unsealEnvironment(ctx, stored)
	return guard.Prometheus{URL: stored.GetPrometheus().GetUrl(), Token: secret.PrometheusToken}, err
}

// checkPrometheus quotes neither the URL nor the token, as one is easily pasted into the other.
func checkPrometheus(prometheus *berthv1.Prometheus) (v Violations) {
	if prometheus == nil {
		return nil
	}
	switch address, err := url.Parse(prometheus.GetUrl()); {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "":
		v.Add("prometheus.url", "must be an http or https URL, such as http://prometheus.monitoring:9090")
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		v.Add("prometheus.url", "must not have a user, a query or a fragment")
	}
	checkToken(&v, "prometheus.token", strings.TrimSpace(prometheus.GetToken()))
	for _, name := range slices.Sorted(maps.Keys(prometheus.GetQueries())) {
		checkQuery(&v, fmt.Sprintf("prometheus.queries[%q]", name), prometheus.GetQueries()[name])
	}
	return v
}

// takePrometheusToken returns the token to store, and leaves none in wanted. The
// stored one stays with its URL, or an editor could have it sent to a server of their own.
func takePrometheusToken(wanted, stored *berthv1.Prometheus, storedToken string) string {
	if token := strings.TrimSpace(wanted.GetToken()); wanted.GetToken() != "" {
		wanted.Token = ""
		return token
	}
	if wanted.GetUrl() == stored.GetUrl() {
		return storedToken
	}
	return ""
}
