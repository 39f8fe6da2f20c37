package cluster

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/cluster/internal/pod"
	"github.com/berth-ml/berth/internal/cluster/internal/spark"
	"github.com/berth-ml/berth/internal/cluster/internal/workload"
)

const maxLineBytes = 64 << 10

// LogOptions choose which logs to read.
type LogOptions struct {
	// Pod and Run narrow the pods. Container defaults to the user's own.
	Pod, Run, Container string
	// Revision, if not zero, narrows them too.
	Revision int32
	// Previous reads each container from before its last restart.
	Previous bool
	// Tail, if set, keeps that many last lines of each container.
	Tail *int32
	// LastPods, if not zero, keeps only that many of the newest pods.
	LastPods int
	// Since, if not zero, drops earlier lines.
	Since time.Time
	// FollowUntil, if set, keeps the logs coming until it reports that no new
	// pod will, and the containers have ended.
	FollowUntil func(context.Context) (bool, error)
}

// A NoLogsError says that an option matches nothing.
type NoLogsError struct {
	// Option is "pod", "container" or "previous".
	Option, Message string
}

func (e *NoLogsError) Error() string { return e.Message }

// A logSource is one life of one container.
type logSource struct {
	id, pod, container string
	previous           bool
}

// Logs passes a deployment's log lines to emit, never two at once. Without
// FollowUntil they come pod by pod, oldest pod first.
func (c *Controller) Logs(ctx context.Context, deployment *berthv1.Deployment, options LogOptions, emit func(*berthv1.LogLine) error) error {
	options.Container = cmp.Or(options.Container, pod.Main)
	w := c.workload(deployment, nil)
	sources, err := c.logSources(ctx, w, options)
	if err != nil {
		return err
	}
	if options.FollowUntil != nil {
		return c.follow(ctx, w, options, emit)
	}
	for _, source := range sources {
		if err := c.readLog(ctx, w, source, options, emit); err != nil {
			return err
		}
	}
	return nil
}

func (c *Controller) follow(ctx context.Context, w workload.Workload, options LogOptions, emit func(*berthv1.LogLine) error) error {
	var mu sync.Mutex
	inTurn := func(line *berthv1.LogLine) error {
		mu.Lock()
		defer mu.Unlock()
		return emit(line)
	}
	group, ctx := errgroup.WithContext(ctx)
	started := map[string]bool{}
	group.Go(func() error {
		return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
			// Asked before listing, so that the last list has every pod there was.
			over, err := options.FollowUntil(ctx)
			if err != nil {
				return false, err
			}
			sources, err := c.logSources(ctx, w, options)
			if _, gone := errors.AsType[*NoLogsError](err); gone {
				return true, nil
			}
			for _, source := range sources {
				if options := options; !started[source.id] {
					started[source.id] = true
					group.Go(func() error { return c.readLog(ctx, w, source, options, inTurn) })
				}
			}
			options.Tail = nil // All that a later container logs is new.
			return over, err
		})
	})
	return group.Wait()
}

func (c *Controller) logSources(ctx context.Context, w workload.Workload, options LogOptions) ([]logSource, error) {
	live, err := c.list(ctx, w, pods)
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(workload.All[*corev1.Pod](live), func(p *corev1.Pod) bool {
		return options.Pod != "" && p.Name != options.Pod || options.Run != "" && p.Labels[workload.LabelRun] != options.Run ||
			options.Revision != 0 && workload.RevisionOf(p) != options.Revision ||
			options.Pod == "" && spark.IsExecutor(p) // A Spark application's log is its driver's.
	})
	if options.Pod != "" && len(chosen) == 0 {
		return nil, &NoLogsError{"pod", fmt.Sprintf("the deployment has no pod %q", options.Pod)}
	}
	slices.SortStableFunc(chosen, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	if options.LastPods > 0 {
		chosen = chosen[max(0, len(chosen)-options.LastPods):]
	}

	var sources []logSource
	var containers []string
	var restarts int32
	for _, p := range chosen {
		wanted := options.Container
		if containers = append(containers, pod.Containers(p)...); wanted == pod.Main {
			containers, wanted = append(containers, pod.Main), pod.MainName(p)
		}
		for _, status := range pod.Statuses(p) {
			if status.Name != wanted {
				continue
			}
			restarts += status.RestartCount
			if source, ok := sourceOf(p, status, options.Previous); ok {
				source.container = wanted
				sources = append(sources, source)
			}
		}
	}
	if len(chosen) > 0 && !slices.Contains(containers, options.Container) {
		slices.Sort(containers)
		return nil, &NoLogsError{"container", fmt.Sprintf("the pods have no container %q, only %q", options.Container, slices.Compact(containers))}
	}
	if options.Previous && len(sources) == 0 {
		if restarts > 0 {
			return nil, &NoLogsError{"previous", "the node has already removed the container from before the restart, and its log"}
		}
		return nil, &NoLogsError{"previous", "no container of the deployment's pods has restarted"}
	}
	return sources, nil
}

func sourceOf(p *corev1.Pod, status corev1.ContainerStatus, previous bool) (logSource, bool) {
	last := status.LastTerminationState.Terminated
	switch {
	case status.State.Terminated != nil && (!previous || p.Spec.RestartPolicy == corev1.RestartPolicyAlways):
		// About to be restarted, this is the life that "previous" is after, and
		// the node may already have removed the one before it.
		return logSource{id: status.ContainerID, pod: p.Name}, status.ContainerID != ""
	case status.State.Running != nil && !previous:
		return logSource{id: status.ContainerID, pod: p.Name}, true
	case last != nil:
		return logSource{id: last.ContainerID, pod: p.Name, previous: true}, true
	}
	return logSource{}, false
}

func (c *Controller) readLog(ctx context.Context, w workload.Workload, source logSource, options LogOptions, emit func(*berthv1.LogLine) error) error {
	request := &corev1.PodLogOptions{Container: source.container, Previous: source.previous, Follow: options.FollowUntil != nil, Timestamps: true}
	if options.Tail != nil {
		request.TailLines = new(int64(*options.Tail))
	}
	if !options.Since.IsZero() {
		request.SinceTime = &metav1.Time{Time: options.Since}
	}
	stream, err := c.typed.CoreV1().Pods(w.Namespace()).GetLogs(source.pod, request).Stream(ctx)
	if apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) {
		return nil // The pod or container went after it was listed.
	} else if err != nil {
		return fmt.Errorf("read the log of pod %s: %w", source.pod, err)
	}
	defer stream.Close()

	var at time.Time
	reader := bufio.NewReaderSize(stream, maxLineBytes)
	for continued := false; ; {
		raw, more, err := reader.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read the log of pod %s: %w", source.pod, err)
		}
		text := string(raw)
		if stamp, rest, _ := strings.Cut(text, " "); !continued {
			if parsed, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
				at, text = parsed, rest
			}
		}
		continued = more
		if at.Before(options.Since) {
			continue // The API's own filter drops fractions of a second.
		}
		line := &berthv1.LogLine{Pod: source.pod, Container: options.Container, Time: timestamppb.New(at), Text: strings.ToValidUTF8(text, "\uFFFD")}
		if err := emit(line); err != nil {
			return err
		}
	}
}
