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

func openKeeper(key string) (*secrets.Keeper, error) {
	// Not secrets.OpenKeeper, whose errors quote the key, and which makes one up
	// if it is empty. The base64 of `openssl rand` is taken as well as the URL-safe one.
	encoded, ok := strings.CutPrefix(key, localsecrets.Scheme+"://")
	raw, err := localsecrets.Base64Key(strings.NewReplacer("+", "-", "/", "_").Replace(encoded))
	if !ok || err != nil {
		return nil, errors.New("the encryption key must be base64key:// and 32 bytes in base64; make one with: echo base64key://$(openssl rand -base64 32)")
	}
	return localsecrets.NewKeeper(raw), nil
}

// identify returns the installation's id. With a wrong key a server would start,
// find every cluster closed to it, and encrypt what no other server can read.
func identify(ctx context.Context, s *store.Store, keeper *secrets.Keeper) (string, error) {
	check, err := keeper.Encrypt(ctx, []byte("berth"))
	if err != nil {
		return "", fmt.Errorf("try the encryption key: %w", err)
	}
	installation, err := s.Installation(ctx, check)
	if err != nil {
		return "", fmt.Errorf("read the installation's id: %w", err)
	}
	if _, err := keeper.Decrypt(ctx, installation.KeyCheck); err != nil {
		return "", errors.New("the encryption key is not the one that this database was set up with")
	}
	return installation.ID, nil
}

func (p *Platform) seal(ctx context.Context, secret credentials) ([]byte, error) {
	plain, err := json.Marshal(secret)
	if err != nil {
		return nil, err
	}
	return p.keeper.Encrypt(ctx, plain)
}

func (p *Platform) unseal(ctx context.Context, environment store.Environment) (connection, error) {
	c := connection{public: environment.GetCluster()}
	plain, err := p.keeper.Decrypt(ctx, environment.Credentials)
	if err == nil {
		err = json.Unmarshal(plain, &c.secret)
	}
	if err != nil {
		return c, fmt.Errorf("decrypt the credentials of environment %q: %w", environment.GetName(), err)
	}
	return c, nil
}
