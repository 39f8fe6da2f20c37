package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func planWords(plan *berthv1.Plan) (text, notes string) {
	var stderr strings.Builder
	s := &session{cmd: &cobra.Command{}}
	s.cmd.PersistentFlags().String(contextFlag, "", "")
	s.cmd.SetErr(&stderr)
	text = s.planText("app", plan)
	return text, stderr.String()
}

func TestAPlanShowsEachChangeOfAField(t *testing.T) {
	for name, c := range map[string]struct {
		before, after *string
		want          string
	}{
		"added":              {nil, new("a"), "  + f: a\n"},
		"changed":            {new("a"), new("b"), "  ~ f: a -> b\n"},
		"removed":            {new("a"), nil, "  - f: a\n"},
		"unseen ends":        {new(""), new("a "), `  ~ f: "" -> "a "` + "\n"},
		"lines of a file":    {new("a\nb\nc\nd\n"), new("a\nB\nc\ne\nd\n"), "  ~ f:\n      - b\n      + B\n      + e\n"},
		"a new file":         {nil, new("a\nb\n"), "  ~ f:\n      + a\n      + b\n"},
		"a removed file":     {new("a\nb"), nil, "  ~ f:\n      - a\n      - b\n"},
		"control characters": {nil, new("a\x1b[2J\a\u202eb"), `  + f: a\x1b[2J\a\u202eb` + "\n"},
		"those in a file":    {new("a\n"), new("a\nb\rc\x1b[H\n"), "  ~ f:\n" + `      + b c\x1b[H` + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			text, _ := planWords(&berthv1.Plan{Action: berthv1.ActionUpdate, Changes: []*berthv1.FieldChange{{Field: "f", Before: c.before, After: c.after}}})
			assert.Equal(t, "app would be updated\n"+c.want, text)
		})
	}
}

func TestAPlanSaysWhatWouldHappenToObjectsPodsAndRuns(t *testing.T) {
	objects := []*berthv1.ObjectChange{
		{Action: "update", ApiVersion: "serving.knative.dev/v1", Kind: "Service", Name: "a"},
		{Action: "create", ApiVersion: "v1", Kind: "Service", Name: "b"},
	}
	for want, plan := range map[string]*berthv1.Plan{
		"app is up to date\n":                                                    {Action: berthv1.ActionNone, Checked: true},
		"app would be created\n  A run would start.\n":                           {Action: berthv1.ActionCreate, StartsRun: true},
		"app would be updated\n  Its pods would be replaced.\n":                  {Action: berthv1.ActionUpdate, RestartsPods: true, Checked: true},
		"app would be updated\n  No pod would be replaced.\n":                    {Action: berthv1.ActionUpdate, Checked: true},
		"app would be updated\n  update Knative Service a\n  create Service b\n": {Action: berthv1.ActionUpdate, Objects: objects},
	} {
		text, _ := planWords(plan)
		assert.Equal(t, want, text)
	}
}

func TestAPlanTellsFitAndCostUnlessAllIsAsItShouldBe(t *testing.T) {
	cost := &berthv1.Cost{MinUsdPerHour: new(1.0), MaxUsdPerHour: new(2.0)}
	for want, plan := range map[string]*berthv1.Plan{
		"app is up to date\n":                           {Action: berthv1.ActionNone, Fit: &berthv1.Fit{Verdict: berthv1.FitNow}, Cost: cost},
		"app is up to date\n  It fits later: why\\a.\n": {Action: berthv1.ActionNone, Fit: &berthv1.Fit{Verdict: berthv1.FitLater, Message: "why\a"}},
		"app would be created\n  It fits now: room.\n  It costs $1.00 to $2.00 an hour.\n": {
			Action: berthv1.ActionCreate, Fit: &berthv1.Fit{Verdict: berthv1.FitNow, Message: "room"}, Cost: cost,
		},
	} {
		text, _ := planWords(plan)
		assert.Equal(t, want, text)
	}
}

func TestThePlansWarningsGoToStandardErrorAsText(t *testing.T) {
	text, notes := planWords(&berthv1.Plan{Action: berthv1.ActionNone, Warnings: []string{"no route\x1b[2J"}})
	assert.Equal(t, "app is up to date\n", text)
	assert.Equal(t, `warning: app: no route\x1b[2J`+"\n", notes)
}
