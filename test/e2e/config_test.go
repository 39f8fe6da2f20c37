//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// config returns the names of the deployment's ConfigMaps and Secrets.
func (d deployment) config() []string {
	return strings.Fields(must(d.t, "kubectl", "get", "configmaps,secrets", "-A", "-o", "name", "-l", d.selector().LabelSelector))
}

func TestRotatedSecretReachesAServiceWithoutLosingARequest(t *testing.T) {
	t.Parallel()
	d := newProject(t).deployment("reporter")
	d.berth("secret", "set", "db", "--from-literal", "password=old $(HOME) $$")
	url := printedURL.FindString(d.berth("apply", "-f", filepath.Join(examples, "secrets"))) + "/env?name=DB_PASSWORD"
	answers(t, url, "old $(HOME) $$")
	stop := load(t, url, 1)

	d.berth("secret", "set", "db", "--from-literal", "password=new")
	d.berth("wait", d.name)
	answers(t, url, "new")
	assert.Subset(t, []string{"old $(HOME) $$", "new"}, keys(stop()))
	for _, pod := range d.pods(t) {
		if pod.Labels["berth.dev/revision"] == "2" {
			assert.Equal(t, "threshold: 0.8\nnew",
				must(t, "kubectl", "exec", "-n", pod.Namespace, pod.Name, "-c", "main", "--", "cat", "/etc/reporter/config.yaml", "/run/secrets/db-password"))
		}
	}
	assert.Len(t, d.config(), 2, "the old value has left the cluster")

	assert.Contains(t, d.try("", "secret", "delete", "db").stderr, "is used by reporter")
	d.berth("delete", d.name)
	assert.Empty(t, d.config())
	d.berth("secret", "delete", "db")
}

func TestInvariant2FilesBelongToTheirRevision(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	serving := func(page string) string {
		return shell("trap exit TERM; httpd -f -p 8080 -h /srv & wait") + ", files: {/srv/index.html: " + page + "}, service: {autoscaling: {window: 6s}}"
	}
	url := d.apply(serving("first")).GetUrl()
	answers(t, url, "first")
	first := d.config()
	d.apply(serving("second"))
	answers(t, url, "second")

	// The serving revision starts from zero after a failed update, and still has its own.
	d.applyBroken(shell("false") + ", files: {/srv/index.html: broken}, service: {}")
	eventually(t, func(c *assert.CollectT) { assert.Zero(c, readyPods(d.pods(c), 2)) })
	answers(t, url, "second")

	d.apply(serving("first"))
	answers(t, url, "first")
	assert.Equal(t, first, d.config())
}

func TestStatefulRollsForAFileAndLosesTheOneThatLeavesItsSpec(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	spec := daemon("cat /bin/model.txt; ls /bin/sh") + ", stateful: {}"
	d.apply(spec + `, files: {/bin/model.txt: "a\n"}`)
	d.apply(spec + `, files: {/bin/model.txt: "b\n"}`)
	assert.Equal(t, "b\n/bin/sh\n", d.berth("logs", d.name), "the rest of the directory stays")

	d.apply(spec)
	assert.Empty(t, d.config())
}

func TestInvariant3RotatedSecretRunsNoJobAndReachesItsNextRun(t *testing.T) {
	t.Parallel()
	d := newDeployment(t)
	created := recordPods(d.project)
	d.berth("secret", "set", "store", "--from-file", "key="+tempFile(t, []byte{0, 0xff}), "--from-literal", "user=old")
	d.berth("secret", "set", "registry", "--from-literal", berthv1.PullSecretKey+`={"auths": {"dev.local": {"auth": "dTpw"}}}`)
	spec := shell("echo $USER $(od -An -tx1 /key)") +
		", secret_env: {USER: {secret: store, key: user}}, secret_files: {/key: {secret: store, key: key}}, image_pull_secrets: [registry]"
	d.apply(spec + ", job: {}")
	assert.Equal(t, "old 00 ff\n", d.berth("logs", d.name))
	pull := d.pods(t)[0].Spec.ImagePullSecrets[0].Name
	assert.Equal(t, "kubernetes.io/dockerconfigjson", must(t, "kubectl", "get", "secret", "-n", d.namespace(), pull, "-o", "jsonpath={.type}"))

	d.berth("secret", "set", "store", "--from-literal", "key=A", "--from-literal", "user=new")
	d.apply(spec + ", job: {}")
	require.Len(t, d.runs(), 1)

	d.apply(spec + ", job: {ttl: 5s}")
	assert.Equal(t, "new 41\n", d.berth("logs", d.name))
	eventually(t, func(c *assert.CollectT) { assert.Len(c, d.config(), 2, "a run's secrets go with its Job") })
	assert.Equal(t, map[string]int{d.name: 2}, created())
}
