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
	Prometheus int `json:"prometheus"`
	Registry   int `json:"registry"`
}

// defaultPorts avoid the usual ones, which the user's own programs may want.
var defaultPorts = ports{Berth: 7070, Ingress: 7080, Kubernetes: 7443, Postgres: 7432, Prometheus: 7090, Registry: 7500}

// loadSettings reads or makes the settings, and reserves their ports. A port
// that has been taken meanwhile is replaced.
func (s *sandbox) loadSettings() error {
	s.settings = newSettings()
	// A throwaway sandbox leaves the defaults to one that someone will look at.
	if !s.throwaway {
		s.settings.Ports = defaultPorts
	}
	saved, err := os.ReadFile(s.dir.settings())
	if err == nil {
		err = json.Unmarshal(saved, &s.settings)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("reading %s: %w", s.dir.settings(), err)
	}
	if _, err := os.Stat(s.dir.postgres()); err == nil && saved == nil {
		return fmt.Errorf("%s is missing, and held the keys to the database: restore it, or start afresh with `berth-sandbox reset --dir %s`",
			s.dir.settings(), shellQuote(string(s.dir)))
	}

	p := &s.settings.Ports
	for _, port := range []*int{&p.Berth, &p.Ingress, &p.Kubernetes, &p.Postgres, &p.Prometheus, &p.Registry} {
		wanted := *port
		release, err := loopback.Reserve(port)
		if err != nil {
			return err
		}
		s.onStop(release)
		if wanted != 0 && wanted != *port {
			s.report.Printf("Port %d is taken, so %d replaces it in %s.", wanted, *port, s.dir.settings())
		}
	}

	content, err := json.MarshalIndent(s.settings, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(s.dir.settings(), append(content, '\n'))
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
