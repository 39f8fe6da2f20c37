//go:build integration

package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

func TestApplyShowsProgressOnStderrAndTheResultOnStdout(t *testing.T) {
	s := startServer(t)
	p := start(t, manifestOf("a", "service"), "apply -f -")
	p.stderr.await(t, "a: pending")
	s.report("a", &berthv1.DeploymentStatus{Phase: "deploying", Replicas: 1, Message: "0 of 1 new replicas are ready"})
	p.stderr.await(t, "a: deploying")
	s.report("a", ready())

	r := p.wait()
	require.Zero(t, r.code)
	require.Equal(t, "a created (revision 1)\na: pending\na: deploying, 0 of 1 new replicas are ready\na: ready, 1/1 replicas ready\n", r.stderr)
	require.Regexp(t, `^NAME +KIND +PHASE +REASON +READY +REVISION +AGE +URL\na +service +ready +- +1/1 +1 +\w+ +http://a.test\n$`, r.stdout)
}

func TestHowAWaitEndsDecidesTheExitCode(t *testing.T) {
	for name, test := range map[string]struct {
		flags  string
		happen func(*server, *process)
		code   int
		ending string
	}{
		"failed while the revision before serves": {"", func(s *server, _ *process) {
			status := crashed()
			status.ServingRevision = 1
			s.report("a", status)
		}, 1, "a failed: the container exits with code 1. Revision 1 is still serving.\n  last log line: boom\n  next: berth logs a --revision 2 --previous\n"},
		"superseded": {"", func(s *server, p *process) {
			s.put(manifestOf("a", "service"))
			p.stderr.await(s.t, `superseded by a newer change; following that instead \(revision 3\)`)
			s.report("a", ready())
		}, 0, "a: ready, 1/1 replicas ready\n"},
		"replaced by a namesake": {"", func(s *server, _ *process) {
			s.remove("a")
			s.put(manifestOf("a", "service"))
			s.report("a", ready())
		}, 1, "a was deleted before it had an outcome\n"},
		"timeout": {" --timeout 50ms", func(*server, *process) {}, 3, "timed out after 50ms\na carries on: pending\n  next: berth describe a\n"},
		"Ctrl-C":  {"", func(_ *server, p *process) { p.interrupt() }, 130, "stopped waiting\na carries on: pending\n  next: berth describe a\n"},
		"ready while the server was away": {"", func(s *server, p *process) {
			s.restart(func() {
				p.stderr.await(s.t, "reconnecting")
				s.report("a", ready())
			})
		}, 0, "a: pending\nlost the connection to the server; reconnecting\na: ready, 1/1 replicas ready\n"},
		"deleted while the server was away": {"", func(s *server, _ *process) {
			s.restart(func() { s.remove("a") })
		}, 1, "a was deleted before it had an outcome\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s := startServer(t)
			s.put(manifestOf("a", "service"))
			p := start(t, manifestOf("a", "service")+"  args: [new]", "apply -f -"+test.flags)
			p.stderr.await(t, `^a updated \(revision 2\)\na: pending`)
			test.happen(s, p)
			r := p.wait()
			require.Equal(t, test.code, r.code, r.stderr)
			require.True(t, strings.HasSuffix(r.stderr, test.ending), r.stderr)
		})
	}
}

func TestWaitReportsEveryOutcome(t *testing.T) {
	s := startServer(t)
	s.put(manifestOf("good", "job") + "---\n" + manifestOf("sad", "job"))
	s.report("sad", crashed())
	p := start(t, "", "wait good sad good")
	p.stderr.await(t, "sad: failed")
	s.report("good", &berthv1.DeploymentStatus{Phase: "succeeded", Settled: true})

	r := p.wait()
	require.Equal(t, 1, r.code)
	require.Regexp(t, `URL\ngood +job +succeeded +- +- .*\nsad +job +failed +crash +- .*\n$`, r.stdout)
	require.Contains(t, r.stderr, "sad failed: the container exits with code 1.\n  last log line: boom\n  next: berth logs sad\n")
	succeed(t, "wait good")
}

func TestRefusalsAreOnTheirLinesAndTheRestIsApplied(t *testing.T) {
	startServer(t)
	write(t, "limits.yaml", "name: staging\nlimits: {cpu: 8}")
	succeed(t, "environment apply -f limits.yaml")
	write(t, "m.yaml", `name: big
spec:
  image: hello:1
  resources:
    cpu: 9500m
  job:
---
name: odd
spec:
  image: hello:1
  env:
    1A: b
  service: {protocol: grcp}
---
`+manifestOf("fine", "job"))

	r := berth(t, "apply -f m.yaml --no-wait -o json")
	require.Equal(t, 1, r.code)
	require.Contains(t, r.stderr, `m.yaml:5: spec.resources.cpu: 9500m is above the limit of 8 in environment "staging"`)
	require.Contains(t, r.stderr, `m.yaml:12: spec.env["1A"]: the name must be`)
	require.Regexp(t, `m.yaml:13: spec.service.protocol: .*did you mean "grpc"\?`, r.stderr)
	require.Contains(t, r.stderr, "fine created (revision 1)\nthe server refused 2 of 3 manifests\n")
	var answer struct{ Deployments []struct{ Name string } }
	require.NoError(t, json.Unmarshal([]byte(r.stdout), &answer))
	require.Equal(t, []struct{ Name string }{{"fine"}}, answer.Deployments)
}

func TestAMisspeltProjectOrEnvironmentIsOnItsLineWithTheNearMiss(t *testing.T) {
	startServer(t)
	for line, want := range map[string]string{
		"project: dmeo":       `stdin:2: project: "dmeo" does not exist; did you mean "demo"?`,
		"environment: stagin": `stdin:2: environment: "stagin" does not exist; did you mean "staging"?`,
	} {
		r := start(t, "name: a\n"+line+"\nspec: {image: hello, job: {}}", "apply -f - --no-wait").wait()
		require.Equal(t, 1, r.code)
		require.Contains(t, r.stderr, want)
	}
}

func TestTheManifestOutranksTheFlagWhichOutranksTheVariable(t *testing.T) {
	startServer(t)
	succeed(t, "project create other")
	r := start(t, "project: demo\n"+manifestOf("a", "job")+"---\n"+manifestOf("a", "job"), "apply -f - -p other --no-wait").wait()
	require.Equal(t, `warning: stdin:1: project: "demo" overrides -p other
demo/staging/a created (revision 1)
other/staging/a created (revision 1)
`, r.stderr)
}

func TestWhatIsPrintedCanBeAppliedAgain(t *testing.T) {
	for _, line := range []string{"get a -o yaml", "get a -o json", "list -o yaml", "list -o json"} {
		t.Run(line, func(t *testing.T) {
			s := startServer(t)
			s.put(manifestOf("a", "service") + "  env: {V: 1.10, F: no, S: \"a\\n b\\n\"}")
			s.report("a", ready())
			saved := succeed(t, line)
			require.Equal(t, "a unchanged (revision 1)\n", s.put(saved).stderr)

			edited := strings.Replace(saved, "hello:1", "hello:2", 1)
			require.Equal(t, "a updated (revision 2)\n", s.put(edited).stderr)
			require.Equal(t, "a unchanged (revision 2)\n", s.put(edited).stderr)

			stale := start(t, saved, "apply -f -").wait()
			require.Equal(t, 1, stale.code)
			require.Regexp(t, `^stdin:\d+: etag: .*\n  next: get it again, or remove etag`, stale.stderr)

			s.remove("a")
			require.Equal(t, "a created (revision 1)\n", s.put(saved).stderr)
			require.Equal(t, map[string]string{"V": "1.10", "F": "no", "S": "a\n b\n"}, s.stored("a").GetSpec().GetEnv())
		})
	}
}
