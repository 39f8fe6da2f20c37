//go:build integration

package store_test

import (
	"encoding/base64"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// walk reads a list two at a time, and returns one field of each item.
func walk[Item, Field any](t *testing.T, field func(Item) Field, list func(store.Page) ([]Item, string, error)) (all []Field) {
	t.Helper()
	for token := ""; ; {
		items, next, err := list(page(2, token))
		require.NoError(t, err)
		all = append(all, each(items, field)...)
		if token = next; token == "" {
			require.NotEmpty(t, items, "the last page is empty")
			return all
		}
		require.Len(t, items, 2)
		require.Less(t, len(all), 100, "the list does not end")
	}
}

func TestNamedThingsAreListedBytewise(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	for _, name := range []string{"ab", "a-c", "a1"} {
		require.NoError(t, f.PutProject(ctx, &berthv1.Project{Name: name}, noon))
		require.NoError(t, f.PutEnvironment(ctx, environment(name, "one"), noon))
		require.NoError(t, f.CreateToken(ctx, store.Token{Token: &berthv1.Token{Name: name}}, []byte(name)))
	}

	assert.Equal(t, []string{"a-c", "a1", "ab", "demo", "risk"},
		walk(t, (*berthv1.Project).GetName, func(p store.Page) ([]*berthv1.Project, string, error) { return f.Projects(ctx, store.Everywhere, p) }))
	assert.Equal(t, []string{"a-c", "a1", "ab", "production", "staging"},
		walk(t, (*berthv1.Environment).GetName, func(p store.Page) ([]*berthv1.Environment, string, error) {
			return f.Environments(ctx, store.Everywhere, p)
		}))
	assert.Equal(t, []string{"a-c", "a1", "ab"},
		walk(t, (*berthv1.Token).GetName, func(p store.Page) ([]*berthv1.Token, string, error) {
			return f.Tokens(ctx, store.Filter{Within: store.Everywhere}, p)
		}))
}

func TestADeploymentsHistoryIsListedNewestFirst(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	d, other := f.accept(deployment("train")), f.accept(deployment("other"))
	want := []int32{11, 10, 9, 8}
	for n := int32(8); n <= 11; n++ {
		for _, d := range []*berthv1.Deployment{d, other} {
			require.NoError(t, f.AddRevision(ctx, d.Uid, &berthv1.Revision{Number: n}))
			require.NoError(t, f.AddRun(ctx, d.Uid, &berthv1.Run{Id: strconv.Itoa(int(n)), Revision: n}))
			require.NoError(t, f.AddEvent(ctx, d, &berthv1.Event{Revision: n}))
		}
	}

	assert.Equal(t, want, walk(t, (*berthv1.Revision).GetNumber, func(p store.Page) ([]*berthv1.Revision, string, error) { return f.Revisions(ctx, d.Uid, p) }))
	assert.Equal(t, want, walk(t, (*store.Run).GetRevision, func(p store.Page) ([]*store.Run, string, error) {
		return f.RunsOf(ctx, store.KeyOf(d), store.Everywhere, p)
	}))
	assert.Equal(t, want, walk(t, (*berthv1.Event).GetRevision, func(p store.Page) ([]*berthv1.Event, string, error) { return f.Events(ctx, d.Uid, p) }))
}

func TestWritesBetweenPagesNeitherRepeatARowNorSkipOne(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	first := f.accept(deployment("z"), inProduction)
	last, next := f.accept(deployment("b")), f.accept(deployment("c"))
	f.accept(deployment("a"), func(d *berthv1.Deployment) { d.Project = "risk" })

	names := walk(t, (*berthv1.Deployment).GetName, func(p store.Page) ([]*berthv1.Deployment, string, error) {
		items, token, err := f.Deployments(ctx, store.Filter{Within: store.Everywhere}, p)
		if p.GetPageToken() == "" {
			require.NoError(t, f.DeleteDeployment(ctx, last))
			f.accept(first)
			f.accept(next)
			f.accept(deployment("a-behind"))
			f.accept(deployment("also-behind"))
			f.accept(deployment("d-ahead"))
		}
		return items, token, err
	})
	assert.Equal(t, []string{"z", "b", "c", "d-ahead", "a"}, names)
}

func TestABadPageTokenIsRefusedAsSuch(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	d := f.accept(deployment("scorer"))
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	for name, token := range map[string]string{
		"not base64":     "?!",
		"not JSON":       encode("demo"),
		"empty":          encode(`[]`),
		"another list's": encode(`["demo","staging","scorer"]`),
		"with NUL":       encode(`["\u0000"]`),
		"out of range":   encode(`[99999999999999999999]`),
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := f.Projects(ctx, store.Everywhere, page(0, token))
			assert.ErrorIs(t, err, store.ErrPageToken)
			_, _, err = f.Revisions(ctx, d.Uid, page(0, token))
			assert.ErrorIs(t, err, store.ErrPageToken)
		})
	}

	_, _, err := f.Revisions(ctx, d.Uid, page(0, encode(`[99999999999]`)))
	assert.NoError(t, err, "a number beyond the column's type is only a far position")
}

func TestPageSizeHasADefaultAndACeiling(t *testing.T) {
	for asked, want := range map[int32]int{0: 100, 7: 7, 1001: 1000} {
		assert.Equal(t, want, store.PageSize(page(asked, "")))
	}
}
