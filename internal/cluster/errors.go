package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// A Refusal is terminal: the same call will fail again until someone changes
// the spec or the cluster. Any other error from a Controller is transient.
type Refusal struct {
	// Reason and Message are for a status.
	Reason, Message string
}

func (r *Refusal) Error() string { return r.Message }

// ErrBusy means that the cluster changed under a write, or has yet to finish a
// deletion. It is part of normal work: try again.
var ErrBusy = errors.New("the object is changing")

// Unreachable reports whether a call failed for want of an answer.
func Unreachable(err error) bool {
	var transport *url.Error
	return errors.As(err, &transport) || errors.Is(err, context.DeadlineExceeded)
}

// classify gives a failed write its type.
func classify(doing string, err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsConflict(err), apierrors.IsNotFound(err) && !strings.Contains(err.Error(), "could not find the requested resource"):
		return fmt.Errorf("%s: %w", doing, ErrBusy)
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsNotFound(err), apierrors.IsRequestEntityTooLargeError(err):
		return &Refusal{Reason: berthv1.ReasonRejected, Message: fmt.Sprintf("the cluster refuses to %s: %v", doing, err)}
	}
	// Forbidden too is transient. It is the answer of a full quota, of a
	// namespace that is being deleted, and of an API server that is starting.
	return fmt.Errorf("%s: %w", doing, err)
}

func conflict(format string, args ...any) error {
	return &Refusal{Reason: berthv1.ReasonConflict, Message: fmt.Sprintf(format, args...)}
}
