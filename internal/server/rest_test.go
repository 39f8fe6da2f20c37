//go:build integration

package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/grpc/codes"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

const (
	deployments = "/v1/projects/demo/environments/staging/deployments"
	app         = deployments + "/app"
)

// jobBody returns the JSON of a job with more fields in its spec.
func jobBody(fields string) string { return `{"spec": {"image": "model", "job": {}, ` + fields + `}}` }

func (f fixture) assertBadRequest(verb, target, body, field, words string) {
	f.t.Helper()
	code, answer := f.fetch(verb, target, body)
	require.Equal(f.t, http.StatusBadRequest, code, answer)
	refusal{field: field, words: words}.assert(f.t, statusOf(decode(f.t, answer)))
}

func TestABodyOfTheWrongShapeGets400AndTheField(t *testing.T) {
	const int32Words = "must be a whole number of up to 32 bits"
	f := newFixture(t)
	f.storesNothing(func() {
		for name, c := range map[string]struct{ body, field, words string }{
			"unknown field":        {`{"lables": {}}`, "lables", `is not a known field; did you mean "labels"?`},
			"camel case":           {jobBody(`"progressDeadline": "1m"`), "spec.progressDeadline", `did you mean "progress_deadline"?`},
			"unknown in a list":    {jobBody(`"volumes": [{}, {"mountPath": "/a"}]`), "spec.volumes[1].mountPath", `did you mean "mount_path"?`},
			"unknown and null":     {jobBody(`"colour": null`), "spec.colour", "is not a known field"},
			"duplicate field":      {jobBody(`"image": "other"`), "spec.image", "is given twice"},
			"duplicate map key":    {jobBody(`"env": {"A": "1", "\u0041": "2"}`), `spec.env["A"]`, "is given twice"},
			"null in a map":        {jobBody(`"env": {"A": null}`), `spec.env["A"]`, "must be a string"},
			"null in a list":       {jobBody(`"args": [null]`), "spec.args[0]", "must be a string"},
			"null for the spec":    {`{"spec": null}`, "spec", "is required"},
			"string for a list":    {jobBody(`"command": "sh -c true"`), "spec.command", "must be a list"},
			"list for a map":       {jobBody(`"env": [{"name": "A"}]`), "spec.env", "must be an object"},
			"object for a string":  {jobBody(`"env": {"A": {}}`), `spec.env["A"]`, "must be a string"},
			"string for a boolean": {jobBody(`"probes": {"liveness": {"tcp": "yes"}}`), "spec.probes.liveness.tcp", "must be true or false"},
			"string for a number":  {jobBody(`"resources": {"gpu": "1"}`), "spec.resources.gpu", int32Words},
			"fraction":             {jobBody(`"resources": {"gpu": 0.5}`), "spec.resources.gpu", int32Words},
			"above 32 bits":        {jobBody(`"resources": {"gpu": 2147483648}`), "spec.resources.gpu", int32Words},
			"below 32 bits":        {jobBody(`"resources": {"gpu": -2147483649}`), "spec.resources.gpu", int32Words},
			"above 64 bits":        {jobBody(`"resources": {"gpu": 1e30}`), "spec.resources.gpu", int32Words},
			"above any double":     {`{"spec": {"service": {"autoscaling": {"target": 1e400}}}}`, "spec.service.autoscaling.target", "must be a number"},
			"not UTF-8":            {jobBody("\"args\": [\"\xff\"]"), "spec.args[0]", "the body is not JSON"},
			"half a surrogate":     {jobBody(`"args": ["\ud800"]`), "spec.args[0]", "the body is not JSON"},
			"YAML":                 {"spec:\n  image: model", "", "the body is not JSON"},
			"cut short":            {`{"spec": {`, "spec", "the body is not JSON"},
			"two documents":        {`{} {}`, "", "the body is not JSON"},
			"a list":               {`[]`, "", "the body must be a JSON object"},
			"null":                 {`null`, "", "the body must be a JSON object"},
			"nothing":              {"", "spec", "is required"},
		} {
			f.run(name, func(_ *testing.T, f fixture) { f.assertBadRequest("PUT", app, c.body, c.field, c.words) })
		}
	})
}

func TestBadParametersGet400AndTheirName(t *testing.T) {
	f := newFixture(t)
	f.ok(spec("job: {}"))
	f.storesNothing(func() {
		for _, c := range []struct{ verb, target, body, field, words string }{
			{"GET", deployments + "?pageSize=1", "", "pageSize", `is not a parameter of this call; did you mean "page_size"?`},
			{"GET", deployments + "?project=other", "", "project", "is not a parameter"},
			{"GET", deployments + "?kind=job&kind=service", "", "kind", "is given 2 times"},
			{"GET", deployments + "?page_size=many", "", "page_size", "must be a whole number"},
			{"GET", deployments + "?page_size=2147483648", "", "page_size", "must be a whole number"},
			{"GET", deployments + "?page_size=0x10", "", "page_size", "must be a whole number"},
			{"GET", deployments + "?page_size=", "", "page_size", "must be a whole number"},
			{"GET", deployments + "?label_selector=%ff", "", "label_selector", "is not UTF-8"},
			{"GET", deployments + "?label_selector=%zz", "", "", "the query is not URL-encoded"},
			{"GET", app + "/revisions/latest", "", "number", "must be a whole number"},
			{"GET", app + "/revisions/2147483648", "", "number", "must be a whole number"},
			{"GET", "/v1/usage?start_time=7d", "", "start_time", "must be a time such as"},
			{"GET", app + "/logs?follow", "", "follow", "must be true or false"},
			{"GET", app + ":wiat", "", "name", notAName},
			{"DELETE", app + "?volumes=yes", "", "volumes", "must be true or false"},
			{"DELETE", app + "?volume=true", "", "volume", `did you mean "volumes"?`},
			{"DELETE", app, `{"etag": "stale"}`, "", "this call takes no body"},
		} {
			f.run(c.verb+" "+strings.TrimPrefix(c.target, deployments), func(_ *testing.T, f fixture) {
				f.assertBadRequest(c.verb, c.target, c.body, c.field, c.words)
			})
		}
	})
}

func TestBodiesAsPeopleSendThemAreAccepted(t *testing.T) {
	plain := jobBody(`"args": ["é"]`)
	f := newFixture(t)
	for name, c := range map[string]struct{ body, contentType, want string }{
		"curl's content type": {plain, "application/x-www-form-urlencoded", "args: [é]"},
		"a BOM":               {"\ufeff" + plain, "application/json", "args: [é]"},
		"UTF-16":              {must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)), "", "args: [é]"},
		"null fields":         {jobBody(`"service": null, "env": null, "resources": {"gpu": null}`), "", "resources: {}"},
		"a whole double":      {jobBody(`"resources": {"gpu": 2.0}`), "", "resources: {gpu: 2}"},
		"numbers as typed": {
			jobBody(`"env": {"V": 1.10, "E": 1e3, "B": false}, "args": [12345678901234567890], "resources": {"cpu": 0.50}`), "",
			`env: {V: "1.10", E: "1e3", B: "false"}, args: ["12345678901234567890"], resources: {cpu: "0.50"}`,
		},
	} {
		f.run(name, func(t *testing.T, f fixture) {
			code, answer := f.fetch("PUT", app, c.body, "Content-Type", c.contentType)
			require.Equal(t, http.StatusOK, code, answer)
			assertSame(t, parse(&berthv1.Spec{}, "image: model, job: {}, "+c.want), f.get().GetSpec())
		})
	}
}

func TestRefusalsThatOnlyHTTPHasAreStatusesToo(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct {
		verb, target, body string
		status             int
		code               codes.Code
		words              string
	}{
		{"GET", "/v1/project", "", 404, codes.NotFound, `"/v1/project" is not a route`},
		{"GET", "/v1/projects/", "", 404, codes.NotFound, "is not a route"},
		{"GET", "/v1/projects/a%2Fb", "", 404, codes.NotFound, "is not a route"},
		{"GET", "/v1/projects/%ff", "", 404, codes.NotFound, "is not a route"},
		{"GET", "/v2", "", 404, codes.NotFound, "is not a route"},
		{"POST", app, "{}", 405, codes.Unimplemented, "does not take POST"},
		{"DELETE", app + ":wait", "", 405, codes.Unimplemented, "does not take DELETE"},
		{"PUT", app, jobBody(`"args": ["` + long(2<<20) + `"]`), 413, codes.InvalidArgument, "above the limit of 2 MiB"},
	} {
		f.run(c.verb+" "+c.target, func(t *testing.T, f fixture) {
			status, answer := f.fetch(c.verb, c.target, c.body)
			assert.Equal(t, c.status, status)
			assertStatus(t, statusOf(decode(t, answer)), c.code, c.words)
		})
	}
}

func TestAStrangerGets401BeforeAnyOtherRefusal(t *testing.T) {
	f := newFixture(t).as("berth_wrong")
	for _, c := range [][3]string{{"PUT", app, "{"}, {"GET", app + "?unknown=1"}, {"GET", "/v1/nothing"}, {"POST", app}, {"GET", app}, {"PUT", app, strings.Repeat("{", 1<<15)}} {
		response := f.send(c[0], c[1], c[2])
		assert.Equal(t, http.StatusUnauthorized, response.StatusCode, c)
		assert.Equal(t, "Bearer", response.Header.Get("WWW-Authenticate"))
	}
	f.refused(spec(""), codes.Unauthenticated, "unknown")
}

func TestZeroValuesAreThereToBeReadOverREST(t *testing.T) {
	f := newFixture(t)
	_, list := f.fetch("GET", deployments+"?page_token=", "")
	assert.JSONEq(t, `{"deployments": [], "next_page_token": ""}`, list)
	_, answer := f.fetch("PUT", app, jobBody(`"resources": {"gpu": 0}`))
	assert.Subset(t, decode(t, answer)["status"], map[string]any{"settled": false, "observed_generation": 0.0})
	assert.Equal(t, decode(t, jobBody(`"resources": {"gpu": 0}`))["spec"], decode(t, answer)["spec"])
}
