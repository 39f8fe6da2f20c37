package platform

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"

	"github.com/berth-ml/berth/internal/store"
)

// The kinds of refusal, for errors.Is. The errors themselves are worded for the caller.
var (
	ErrUnauthenticated = errors.New("unauthenticated")
	ErrForbidden       = errors.New("forbidden")
	ErrNotFound        = errors.New("not found")
	ErrExists          = errors.New("exists")
	// ErrStale means that the resource has changed since the caller read it.
	ErrStale = errors.New("stale")
	// ErrConflict means that the request is sound, but not in the state that things are in.
	ErrConflict = errors.New("conflict")
	// ErrUnavailable means that the same call may succeed if it is made again.
	ErrUnavailable = errors.New("unavailable")
	// ErrCluster means that a cluster did not give what was asked of it.
	ErrCluster = errors.New("cluster")
)

// DatabaseAway reports whether an error is the database being away rather than a fault.
func DatabaseAway(err error) bool { return store.Unavailable(err) }

type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

func refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}

// Violations are the fields that keep a request from being accepted. A path
// starts at the resource, as it would in a manifest.
type Violations []*errdetails.BadRequest_FieldViolation

// Invalid returns the error for one field.
func Invalid(field, format string, args ...any) error {
	var v Violations
	v.Add(field, format, args...)
	return v
}

// Add records a violation.
func (v *Violations) Add(field, format string, args ...any) {
	*v = append(*v, &errdetails.BadRequest_FieldViolation{Field: field, Description: fmt.Sprintf(format, args...)})
}

// Err returns the violations as an error, or nil if there are none.
func (v Violations) Err() error {
	if len(v) == 0 {
		return nil
	}
	return v
}

func (v Violations) Error() string {
	lines := make([]string, len(v))
	for i, violation := range v {
		lines[i] = strings.TrimPrefix(violation.GetField()+": "+violation.GetDescription(), ": ")
	}
	return strings.Join(lines, "\n")
}

// missing words the store's ErrNotFound, and passes other errors on.
func missing(err error, noun, name string) error {
	if errors.Is(err, store.ErrNotFound) {
		return refuse(ErrNotFound, "%s %q does not exist", noun, name)
	}
	return err
}

// ignore passes on any error but one that is expected.
func ignore(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

// badPage names the field of the store's ErrPageToken, and passes other errors on.
func badPage(err error) error {
	if errors.Is(err, store.ErrPageToken) {
		return Invalid("page_token", "%v", err)
	}
	return err
}
