package platform

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKeyMayBeInEitherBase64(t *testing.T) {
	standard, err := openKeyring("base64key://" + strings.Repeat("+/", 21) + "A=")
	require.NoError(t, err)
	urlSafe, err := openKeyring("base64key://" + strings.Repeat("-_", 21) + "A=")
	require.NoError(t, err)

	sealed, err := standard[0].Encrypt(t.Context(), []byte("text"))
	require.NoError(t, err)
	plain, err := urlSafe[0].Decrypt(t.Context(), sealed)
	require.NoError(t, err)
	assert.Equal(t, "text", string(plain))
}

func TestInvariant8AMalformedKeyStopsTheStartAndIsNotQuoted(t *testing.T) {
	bare := strings.Repeat("S3cret", 7) + "A="
	for _, key := range []string{"", "base64key://", "base64key://S3cretAA", "base64key://S3cret!", bare, "other://" + bare, "base64key://" + bare + ","} {
		_, err := New(t.Context(), Config{EncryptionKey: key})
		require.ErrorContains(t, err, "the encryption key must be", key)
		assert.NotContains(t, err.Error(), "S3cret")
	}
}

func TestAShortBootstrapTokenStopsTheStart(t *testing.T) {
	_, err := New(t.Context(), Config{BootstrapToken: "admin"})
	assert.EqualError(t, err, "the bootstrap token has 5 characters and needs at least 20")
}
