package client

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func TestAURLGivesTheAddressAndWhetherToUseTLS(t *testing.T) {
	for url, want := range map[string]string{
		"http://berth.test": "insecure berth.test:80", "HTTPS://berth.test/": "tls berth.test:443", "http://[::1]:7070": "insecure [::1]:7070",
	} {
		address, transport, err := endpoint(url)
		require.NoError(t, err)
		require.Equal(t, want, transport.Info().SecurityProtocol+" "+address)
	}
	for _, url := range []string{"berth.test:7070", "grpc://berth.test", "https://berth.test/v1", "http://", "http://a:b"} {
		_, err := New(url, "")
		require.ErrorContains(t, err, "is not of the form", url)
	}
}

func TestItemsFetchesPagesOnlyAsNeeded(t *testing.T) {
	pages := map[string]*berthv1.ListProjectsResponse{
		"":      {Projects: []*berthv1.Project{{Name: "a"}}, NextPageToken: "empty"},
		"empty": {NextPageToken: "last"},
		"last":  {Projects: []*berthv1.Project{{Name: "b"}}},
	}
	errLost, fetched := errors.New("lost"), 0
	items := Items((*berthv1.ListProjectsResponse).GetProjects, func(token string) (*berthv1.ListProjectsResponse, error) {
		if fetched++; pages[token] == nil {
			return nil, errLost
		}
		return pages[token], nil
	})

	for range items {
		break
	}
	require.Equal(t, 1, fetched)

	all, err := Collect(items)
	require.NoError(t, err)
	require.Equal(t, []*berthv1.Project{{Name: "a"}, {Name: "b"}}, all)

	delete(pages, "last")
	all, err = Collect(items)
	require.ErrorIs(t, err, errLost)
	require.Empty(t, all, "part of a list must not pass for all of it")
}
