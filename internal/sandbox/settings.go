package sandbox

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/berth-ml/berth/internal/sandbox/loopback"
)

// settings are chosen at the first start and kept, so that URLs, tokens and
// encrypted data all survive a restart.
type settings struct {
	Ports            ports  `json:"ports"`
	PostgresPassword string `json:"postgres_password"`
	EncryptionKey    string `json:"encryption_key"`
	Token            string `json:"token"`
}

type ports struct {
	Berth      int `json:"berth"`
	Ingress    int `json:"ingress"`
	Kubernetes int `json:"kubernetes"`
	Postgres   int `json:"postgres"`
}

// defaultPorts avoid the usual ones, which the user's own programs may want.
var defaultPorts = ports{Berth: 7070, Ingress: 7080, Kubernetes: 7443, Postgres: 7432}

// loadSettings reads or makes a directory's settings. A port that has been
// taken meanwhile is replaced. A throwaway sandbox leaves the default ports to
// one that someone will look at.
func loadSettings(dir stateDir, throwaway bool) (settings, error) {
	s := newSettings()
	if !throwaway {
		s.Ports = defaultPorts
	}
	saved, err := os.ReadFile(dir.settings())
	if err == nil {
		err = json.Unmarshal(saved, &s)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings{}, fmt.Errorf("reading %s: %w", dir.settings(), err)
	}

	if err := loopback.Choose(&s.Ports.Berth, &s.Ports.Ingress, &s.Ports.Kubernetes, &s.Ports.Postgres); err != nil {
		return settings{}, err
	}
	content, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return settings{}, err
	}
	return s, writeFile(dir.settings(), append(content, '\n'))
}

func newSettings() settings {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // Documented never to fail.
	return settings{
		PostgresPassword: rand.Text(),
		EncryptionKey:    "base64key://" + base64.URLEncoding.EncodeToString(key),
		Token:            "berth_" + rand.Text() + rand.Text(),
	}
}
