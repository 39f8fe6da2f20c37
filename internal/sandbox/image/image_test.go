package image_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth-ml/berth/internal/sandbox/image"
)

// readID returns the id of the image that an archive holds under tag.
func readID(t *testing.T, archive io.ReadCloser, tag name.Tag) v1.Hash {
	content, err := io.ReadAll(archive)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	img, err := tarball.Image(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }, &tag)
	require.NoError(t, err)
	id, err := img.ConfigName()
	require.NoError(t, err)
	return id
}

func TestAnImageChangesOnlyWithItsPrograms(t *testing.T) {
	tag := name.MustParseReference("dev.local/app:1").(name.Tag)
	build := func(content string) v1.Hash {
		program := filepath.Join(t.TempDir(), "app")
		require.NoError(t, os.WriteFile(program, []byte(content), 0o600))
		archive, err := image.Recipe{Name: tag.String(), Programs: []string{program}}.Archive()
		require.NoError(t, err)
		return readID(t, archive, tag)
	}
	first := build("one")
	assert.Equal(t, first, build("one"))
	assert.NotEqual(t, first, build("two"))
}

func TestOpen(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(server.Listener.Addr().String() + "/scorer:7")
	require.NoError(t, err)
	img, err := random.Image(64, 2)
	require.NoError(t, err)
	want, err := img.ConfigName()
	require.NoError(t, err)
	require.NoError(t, remote.Write(tag, img))

	plain, zipped := filepath.Join(t.TempDir(), "plain"), filepath.Join(t.TempDir(), "zipped")
	require.NoError(t, tarball.WriteToFile(plain, tag, img))
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	require.NoError(t, tarball.Write(tag, img, w))
	require.NoError(t, w.Close())
	require.NoError(t, os.WriteFile(zipped, compressed.Bytes(), 0o600))

	for _, source := range []string{tag.String(), plain, zipped} {
		archive, err := image.Open(t.Context(), source)
		require.NoError(t, err, source)
		assert.Equal(t, want, readID(t, archive, tag), source)
	}

	// Also a valid name in the registry, where it must not be looked for.
	_, err = image.Open(t.Context(), tag.RegistryStr()+"/mistyped.tar")
	assert.ErrorIs(t, err, os.ErrNotExist)
}
