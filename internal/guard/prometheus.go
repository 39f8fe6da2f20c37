package guard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

const (
	// queryPatience is well within a pass.
	queryPatience  = 10 * time.Second
	maxAnswerBytes = 4 << 20
)

// Prometheus is what answers an environment's queries. Without a URL there is none.
type Prometheus struct{ URL, Token string }

// Checker returns what makes the queries of a revision's gates, all at once, about its pods.
func (p Prometheus) Checker(ctx context.Context, d *berthv1.Deployment, revision *berthv1.Revision, pods []string) Checker {
	return func(window time.Duration) []Answer {
		ctx, cancel := context.WithTimeout(ctx, queryPatience)
		defer cancel()
		gates := revision.GetSpec().GetRollout().GetGuard().GetGates()
		answers := make([]Answer, len(gates))
		var queries sync.WaitGroup
		for i, gate := range gates {
			answer := &answers[i]
			// An empty $pods would match every series that has no pod.
			if answer.Query = fill(gate.GetQuery(), d, pods, window); len(pods) > 0 {
				queries.Go(func() { answer.Values, answer.Err = p.query(ctx, answer.Query) })
			}
		}
		queries.Wait()
		return answers
	}
}

func (p Prometheus) query(ctx context.Context, query string) (values []float64, _ error) {
	if p.URL == "" {
		return nil, errors.New("the environment has no prometheus")
	}
	client, err := api.NewClient(api.Config{Address: p.URL, Client: &http.Client{
		Transport: p,
		// The token would go along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}})
	if err != nil {
		return nil, err
	}
	// With no time given, Prometheus goes by its own clock.
	result, warnings, err := promv1.NewAPI(client).Query(ctx, query, time.Time{})
	if err != nil {
		return nil, worded(err)
	} else if len(warnings) > 0 {
		// Such as that of Thanos for an answer that lacks some of its stores.
		return nil, fmt.Errorf("the answer has a warning: %.300s", warnings[0])
	}

	switch result := result.(type) {
	case *model.Scalar:
		return []float64{float64(result.Value)}, nil
	case model.Vector:
		for _, sample := range result {
			if sample.Histogram != nil {
				return nil, fmt.Errorf("%w: it gives a histogram, and has to give numbers", ErrBadQuery)
			}
			values = append(values, float64(sample.Value))
		}
		return values, nil
	}
	return nil, fmt.Errorf("%w: it gives a range of values, and has to give one for each series", ErrBadQuery)
}

// worded leaves out the URL, which only admins may see.
func worded(err error) error {
	if refusal, ok := errors.AsType[*promv1.Error](err); ok && refusal.Type == promv1.ErrBadData {
		return fmt.Errorf("%w: %.300s", ErrBadQuery, refusal.Msg)
	}
	if call, ok := errors.AsType[*url.Error](err); ok {
		err = call.Err
	}
	return fmt.Errorf("asking Prometheus failed: %.300s", err.Error())
}

// RoundTrip adds the token, and bounds what a user's query can make the server read.
func (p Prometheus) RoundTrip(request *http.Request) (*http.Response, error) {
	if p.Token != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+p.Token)
	}
	response, err := api.DefaultRoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	}
	return response, err
}
