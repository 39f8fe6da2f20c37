//go:build integration

package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARunIsPlacedListedAndCancelledInAnyEnvironment(t *testing.T) {
	s := startServer(t)
	s.loseCluster()
	s.put("name: train\nspec: {image: model, job: {trigger: manual}}")

	placed := berth(t, "run train -e - --id one --prefer cheapest --no-wait")
	assert.Contains(t, placed.stderr, "run one of train is placed in staging: staging cannot be reached, and is the only candidate\n  staging: unreachable; ")
	assert.Regexp(t, `ID +ENVIRONMENT +PHASE.*\none +staging +pending`, succeed(t, "runs train -e -"))
	assert.Contains(t, succeed(t, "cancel train one -e - --no-wait"), "staging")
	for line, words := range map[string]string{
		"wait train -e - --timeout 1ms":      "run one carries on",
		"wait train --run two":               `has no run "two"`,
		"run train --prefer cheapest":        "--prefer needs -e -",
		"run train -e - --selector ":         "--selector is empty",
		"run train -e - -l region=eu":        `--selector: "region=eu" matches none`,
		"run train -e - --environments prod": `--environments: "prod" is not an environment that holds`,
	} {
		r := berth(t, line)
		assert.NotZero(t, r.code, line)
		assert.Contains(t, r.stderr, words, line)
	}
}
