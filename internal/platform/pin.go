package platform

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
	"github.com/berth-ml/berth/internal/suggest"
)

// maxEnvBytes is that of a value in env.
const maxEnvBytes = 64 << 10

// A secretUse is one place in a spec that needs a value of a secret.
type secretUse struct {
	// secretField and keyField are the paths that name the secret and the key.
	secretField, keyField string
	secret, key           string
	// unfit says why a value cannot serve there, or "". It may be nil.
	unfit func([]byte) string
}

func secretUses(revision *berthv1.Revision) (uses []secretUse) {
	spec := revision.GetSpec()
	add := func(field string, values map[string]*berthv1.SecretValue, unfit func([]byte) string) {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			path := fmt.Sprintf("%s[%q]", field, name)
			uses = append(uses, secretUse{path + ".secret", path + ".key", values[name].GetSecret(), values[name].GetKey(), unfit})
		}
	}
	add("spec.secret_env", spec.GetSecretEnv(), unfitForEnv)
	add("spec.secret_files", spec.GetSecretFiles(), nil)
	for field, c := range extraContainers(spec) {
		add(field+".secret_env", c.GetSecretEnv(), unfitForEnv)
	}
	for _, earlier := range revision.GetTrafficRevisions() {
		for _, use := range secretUses(earlier) {
			use.secretField, use.keyField = "spec.service.traffic", "spec.service.traffic"
			uses = append(uses, use)
		}
	}
	for i, name := range spec.GetImagePullSecrets() {
		path := fmt.Sprintf("spec.image_pull_secrets[%d]", i)
		uses = append(uses, secretUse{path, path, name, berthv1.PullSecretKey, unfitForPulls})
	}
	return uses
}

func unfitForEnv(value []byte) string {
	if !utf8.Valid(value) || bytes.ContainsRune(value, 0) || len(value) > maxEnvBytes {
		return fmt.Sprintf("is not text of up to %d KiB, as a variable must be; use secret_files", maxEnvBytes>>10)
	}
	return ""
}

func unfitForPulls(value []byte) string {
	var config struct {
		Auths map[string]struct{ Auth, Password string }
	}
	if json.Unmarshal(value, &config) == nil {
		for _, registry := range config.Auths {
			if registry.Auth != "" || registry.Password != "" {
				return ""
			}
		}
	}
	return `is not a Docker config.json with credentials under "auths"; one that names a credsStore has none`
}

// problem says why a secret's values do not serve, or "".
func (u secretUse) problem(data secretData) string {
	value, ok := data[u.key]
	if !ok {
		return fmt.Sprintf("secret %q has no key %q%s", u.secret, u.key, suggest.Hint(u.key, slices.Collect(maps.Keys(data))))
	}
	if u.unfit != nil && u.unfit(value) != "" {
		return fmt.Sprintf("key %q of secret %q %s", u.key, u.secret, u.unfit(value))
	}
	return ""
}

// pin returns today's version of each secret that a revision uses, and the uses that they cannot serve.
func (p *Platform) pin(ctx context.Context, tx *store.Store, d *berthv1.Deployment, revision *berthv1.Revision) (versions map[string]*berthv1.SecretVersion, v Violations, err error) {
	versions = map[string]*berthv1.SecretVersion{}
	read := map[string]secretData{}
	for _, use := range secretUses(revision) {
		if read[use.secret] == nil {
			secret, err := tx.Secret(ctx, store.Key{Project: d.GetProject(), Environment: d.GetEnvironment(), Name: use.secret})
			if errors.Is(err, store.ErrNotFound) {
				v.Add(use.secretField, "project %q has no secret %q in environment %q; `berth secret set` creates one", d.GetProject(), use.secret, d.GetEnvironment())
				continue
			} else if err != nil {
				return nil, nil, err
			}
			if read[use.secret], err = p.secretData(ctx, tx, secret.VersionID); err != nil {
				return nil, nil, err
			}
			versions[use.secret] = versionOf(secret)
		}
		if problem := use.problem(read[use.secret]); problem != "" {
			v.Add(use.keyField, "%s", problem)
		}
	}
	return versions, v, nil
}

func versionOf(secret store.Secret) *berthv1.SecretVersion {
	return &berthv1.SecretVersion{Version: secret.GetVersion(), Id: secret.VersionID}
}

// repin gives a secret's newest version to those of the revisions that use it.
func repin(secret store.Secret, revisions ...*berthv1.Revision) {
	for _, r := range revisions {
		if r.GetSecrets()[secret.GetName()] != nil {
			r.Secrets[secret.GetName()] = versionOf(secret)
		}
	}
}

// rotate brings a secret's new version to the deployments that use it, or
// refuses the version if it would break one.
func (p *Platform) rotate(ctx context.Context, tx *store.Store, secret store.Secret, data secretData) error {
	for _, name := range secret.GetUsedBy() {
		d, err := tx.LockDeployment(ctx, store.Key{Project: secret.GetProject(), Environment: secret.GetEnvironment(), Name: name})
		if errors.Is(err, store.ErrNotFound) || d.GetStatus().GetPhase() == berthv1.PhaseDeleting {
			continue
		} else if err != nil {
			return err
		}
		revision, err := tx.Revision(ctx, d.GetUid(), d.GetRevision())
		if err != nil {
			return err
		}
		for _, use := range slices.Concat(secretUses(revision), secretUses(revision.LiveBaseline())) {
			if use.secret == secret.GetName() && use.problem(data) != "" {
				return Invalid("data", "would break %s of deployment %q, which has to change first: %s", use.keyField, name, use.problem(data))
			}
		}
		// A job's run keeps the values that it was asked for with, and its next one gets these.
		if !d.HasRuns() {
			why := fmt.Sprintf("with version %d of secret %s", secret.GetVersion(), secret.GetName())
			if err := p.reissue(ctx, tx, d, why, func(r *berthv1.Revision) { repin(secret, r, r.GetBaseline()) }); err != nil {
				return err
			}
		}
	}
	return tx.DropOldSecretVersions(ctx, secret.GetProject(), secret.GetEnvironment())
}
