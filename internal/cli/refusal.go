package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
	"github.com/berth-ml/berth/internal/manifest"
	"github.com/berth-ml/berth/internal/suggest"
)

// putEach puts documents in turn, and returns what was stored. It carries on
// past one that the server refuses, and reports that at once, since a long wait
// for the others may follow; the error is then errRefused. Any other error would
// befall the rest too, and ends it.
func putEach[M resource, R any](s *session, documents []manifest.Document[M], put func(M) (R, error)) ([]R, error) {
	var stored []R
	for _, document := range documents {
		switch result, err := put(document.Message); {
		case err == nil:
			stored = append(stored, result)
		case !isRefusal(err):
			return stored, err
		case len(documents) == 1:
			return nil, locate(document, err)
		default:
			s.notef("%v", locate(document, err))
		}
	}
	if refused := len(documents) - len(stored); refused > 0 {
		return stored, fmt.Errorf("%w %d of %d manifests", errRefused, refused, len(documents))
	}
	return stored, nil
}

var errRefused = errors.New("the server refused")

// isRefusal reports whether err is about one request, not the server or token.
func isRefusal(err error) bool {
	switch status.Code(err) {
	case codes.InvalidArgument, codes.NotFound, codes.AlreadyExists, codes.Aborted,
		codes.FailedPrecondition, codes.PermissionDenied, codes.ResourceExhausted:
		return true
	default:
		return false
	}
}

// fieldFlags has the flags that are not named after the fields they set.
var fieldFlags = map[string]string{
	"placement.label_selector": "selector", "placement.environments": "environments", "placement.prefer": "prefer",
	"start_time": "start", "end_time": "end",
	"label_selector": "selector", "target": "to", "cluster.token": "token-file", "cluster.ca_certificate": "ca-file", "ci.issuer": "ci", "ci.claims": "claim",
}

// fieldParts are those of a field's path that no flag has in its name.
var fieldParts = regexp.MustCompile(`^quotas\[.*\]\.|^quotas\.[^.]*\.|\[.*\]$`)

// nameFlags words the server's refusal with the flags that the user typed in
// place of the fields that they set.
func nameFlags(cmd *cobra.Command, err error) string {
	text := err.Error()
	for _, violation := range client.Violations(err) {
		field := violation.GetField()
		bare := fieldParts.ReplaceAllString(field, "")
		flag := cmp.Or(fieldFlags[bare], strings.ReplaceAll(strings.TrimPrefix(bare, "cluster."), "_", "-"))
		if cmd.Flags().Changed(flag) {
			text = strings.Replace(text, field+": ", "--"+flag+": ", 1)
		}
	}
	return text
}

// misspeltScope turns the server's "not found" into a refusal of the field that
// is to blame, with the near miss among the names that the caller may see.
func (s *session) misspeltScope(ctx context.Context, d *berthv1.Deployment, err error) error {
	field, typed, names := "project", d.GetProject(), projectNames(ctx, s)
	if slices.Contains(names, typed) {
		field, typed, names = "environment", d.GetEnvironment(), environmentNames(ctx, s)
	}
	detailed, detailErr := status.Convert(err).WithDetails(&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{
		{Field: field, Description: fmt.Sprintf("%q does not exist%s", typed, cmp.Or(suggest.Hint(typed, names), "; `berth "+field+" create` makes one"))},
	}})
	if detailErr != nil {
		return err
	}
	return detailed.Err()
}

// locate puts the server's refusal on the lines of the manifest.
func locate[M resource](document manifest.Document[M], err error) error {
	var problems []error
	for _, violation := range client.Violations(err) {
		problems = append(problems, document.Problem(violation.GetField(), violation.GetDescription()))
	}
	switch {
	case len(problems) > 0:
		return errors.Join(problems...)
	case status.Code(err) == codes.Aborted:
		return document.Problem("etag", err.Error()+"\n  next: get it again, or remove etag to overwrite the change")
	}
	return document.Problem("", err.Error())
}
