package platform

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"gocloud.dev/secrets"
	"gocloud.dev/secrets/localsecrets"

	"github.com/berth-ml/berth/internal/store"
)

var errWrongKey = errors.New("the encryption key is not the one that this database's values were encrypted with; to change it, give the new key and then the old, with a comma between them")

// A keyring encrypts with its first key and decrypts with any.
type keyring []*secrets.Keeper

func openKeyring(keys string) (ring keyring, err error) {
	for key := range strings.SplitSeq(keys, ",") {
		// Not secrets.OpenKeeper, whose errors quote the key, and which makes one up
		// if it is empty. The base64 of `openssl rand` is taken as well as the URL-safe one.
		encoded, ok := strings.CutPrefix(strings.TrimSpace(key), localsecrets.Scheme+"://")
		raw, err := localsecrets.Base64Key(strings.NewReplacer("+", "-", "/", "_").Replace(encoded))
		if !ok || err != nil {
			return nil, errors.New("the encryption key must be base64key:// and 32 bytes in base64; make one with: echo base64key://$(openssl rand -base64 32)")
		}
		ring = append(ring, localsecrets.NewKeeper(raw))
	}
	return ring, nil
}

// seal encrypts a value as JSON.
func (k keyring) seal(ctx context.Context, value any) ([]byte, error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return k[0].Encrypt(ctx, plain)
}

func (k keyring) unseal(ctx context.Context, sealed []byte, into any) error {
	plain, _, err := k.decrypt(ctx, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

func (k keyring) decrypt(ctx context.Context, sealed []byte) (plain []byte, key int, err error) {
	for i, keeper := range k {
		if plain, err := keeper.Decrypt(ctx, sealed); err == nil {
			return plain, i, nil
		}
	}
	return nil, 0, errWrongKey
}

// open returns the installation's id, once all that is encrypted in its
// database is under the first key. With a wrong key a server would start, find
// every cluster closed to it, and encrypt what no other server can read.
func (k keyring) open(ctx context.Context, s *store.Store) (string, error) {
	check, err := k.seal(ctx, "berth")
	if err != nil {
		return "", fmt.Errorf("try the encryption key: %w", err)
	}
	installation, err := s.Installation(ctx, check)
	if err != nil {
		return "", fmt.Errorf("read the installation's id: %w", err)
	}
	return installation.ID, s.Reseal(ctx, func(sealed []byte) ([]byte, error) {
		plain, key, err := k.decrypt(ctx, sealed)
		if err != nil || key == 0 {
			return nil, err
		}
		return k[0].Encrypt(ctx, plain)
	})
}
