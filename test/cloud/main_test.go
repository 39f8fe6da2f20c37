//go:build integration || full || account

package cloud

import (
	"context"
	"crypto/rand"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/capacity/cloud"
	"github.com/berth-ml/berth/internal/capacity/price"
	"github.com/berth-ml/berth/internal/sandbox/pgtest"
)

// patience only decides how soon a failure is reported. It allows for a real cloud.
const patience = 5 * time.Minute

// scratch is for what outlives a test.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "berth-cloud-"); err != nil {
		log.Fatal(err)
	}
	code := pgtest.Run(m)
	os.RemoveAll(scratch)
	os.Exit(code)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func fresh(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:8]) }

// account is what the contract needs to know of a cloud, emulated or real.
type account struct {
	driver       func(installation string) cloud.Driver
	installation string
	image        cloud.ImageQuery
	options      cloud.Options
	// poll is the pause between looks at a machine.
	poll time.Duration
}

func (a account) request(t testing.TB, machineType, zone string) cloud.Request {
	d := a.driver(a.installation)
	subnet := cloud.PickSubnet(must(d.Subnets(t.Context()))(t), zone, a.options.PublicAddress, func(string) bool { return true })
	require.NotNil(t, subnet, "no subnet in %s", zone)
	a.image.Arch = "amd64"
	return cloud.Request{
		Name: fresh("machine"), Type: machineType, Market: price.OnDemand, Zone: zone, Subnet: subnet.ID, Image: must(d.Image(t.Context(), a.image))(t), Options: a.options,
	}
}

func names(machines []cloud.Machine) (all []string) {
	for _, m := range machines {
		all = append(all, m.Name)
	}
	return all
}

// lifeOfAMachine is the part of the contract that needs no fault, and so holds on a real account too.
func lifeOfAMachine(t *testing.T, a account, machineType, zone string) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*patience)
	defer cancel()
	d, stranger, poll := a.driver(a.installation), a.driver(fresh("other")), max(a.poll, 10*time.Millisecond)
	t.Cleanup(func() {
		for _, m := range must(d.List(context.Background(), nil))(t) {
			assert.NoError(t, d.Terminate(context.Background(), m.ID))
		}
	})
	r := a.request(t, machineType, zone)
	r.Tags = map[string]string{"team": "ml"}
	launched := must(d.Launch(ctx, r))(t)
	assert.Equal(t, launched.ID, must(d.Launch(ctx, r))(t).ID, "a second launch")
	r.UserData = "\n"
	assert.Equal(t, launched.ID, must(d.Launch(ctx, r))(t).ID, "a launch whose settings have changed")

	m := must(cloud.AwaitRunning(ctx, d, r.Name, poll))(t)
	assert.Equal(t, []any{launched.ID, r.Name, machineType, price.OnDemand, zone, false}, []any{m.ID, m.Name, m.Type, m.Market, m.Zone, m.Interrupted})
	assert.NotEmpty(t, m.PrivateIP)
	assert.WithinDuration(t, time.Now(), m.Created, 2*patience)

	require.NoError(t, d.Tag(ctx, m.ID, map[string]string{"app.example.com/Model": "Scorer"}))
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		listed, _ := d.List(ctx, map[string]string{"team": "ml", "app.example.com/Model": "Scorer"})
		assert.Equal(c, []string{r.Name}, names(listed))
	}, patience, poll)
	assert.Empty(t, must(d.List(ctx, map[string]string{"team": "m*"}))(t))

	assert.Empty(t, must(stranger.List(ctx, nil))(t))
	assert.ErrorIs(t, stranger.Terminate(ctx, m.ID), cloud.ErrForeign)
	assert.ErrorIs(t, stranger.Tag(ctx, m.ID, r.Tags), cloud.ErrForeign)

	require.NoError(t, d.Terminate(ctx, m.ID))
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		listed, err := d.List(ctx, nil)
		assert.NoError(c, err)
		assert.Empty(c, listed)
	}, patience, poll)
	assert.NoError(t, d.Terminate(ctx, m.ID), "of one that is gone")
}
