package terraform

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

const (
	// firstContactTimeout is more than Berth gives a cluster to answer.
	firstContactTimeout = time.Minute
	firstContactPoll    = 250 * time.Millisecond
)

// environment treats its connection as a secret treats its values. It cannot be
// compared field by field either, as a kubeconfig fills in the other fields.
type environment struct{ ordinary }

func (environment) extend(all attributes) {
	all["credentials_version"] = schema.StringAttribute{Optional: true, MarkdownDescription: "Any text or number. Change it to have `cluster` sent again, with its token or kubeconfig, and the token of `prometheus`."}
}

func (environment) refresh(ctx context.Context, op *operation, stored proto.Message) {
	e := stored.(*berthv1.Environment)
	imported := op.recall(ctx, keyWritten) == ""
	// Only Berth's admins are shown the connection.
	if e.GetCluster() != nil {
		op.saw(ctx, fingerprint(e.GetCluster()))
	}
	if prior, err := op.state.decode(e.ProtoReflect().Descriptor()); err == nil && (e.GetCluster() == nil || !imported && !op.drifted(ctx)) {
		e.Cluster = prior.(*berthv1.Environment).GetCluster()
	}
}

// fingerprint leaves out what is not set, so that a new field does not change it.
func fingerprint(connection *berthv1.ClusterConnection) string {
	fields, _ := asWritten(connection)
	text, _ := json.Marshal(fields) // Unlike protojson, it is stable.
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

func (k environment) check(ctx context.Context, op *operation, wanted proto.Message) error {
	return k.ordinary.check(ctx, op, k.trim(op, wanted))
}

// trim leaves out a connection that has not changed, and the server then keeps it.
func (environment) trim(op *operation, wanted proto.Message) proto.Message {
	if !op.creates() && op.next.same(op.state, "cluster", "credentials_version") {
		wanted.(*berthv1.Environment).Cluster = nil
	}
	return wanted
}

func (k environment) write(ctx context.Context, op *operation, wanted proto.Message) (proto.Message, error) {
	stored, err := k.ordinary.write(ctx, op, k.trim(op, wanted))
	if err != nil {
		return nil, err
	}
	op.wrote(ctx, fingerprint(stored.(*berthv1.Environment).GetCluster()))
	e := awaitFirstContact(ctx, op, stored.(*berthv1.Environment))
	if !e.GetStatus().GetReachable() {
		op.diagnostics.AddWarning("Berth cannot reach the cluster", fmt.Sprintf("%s\n  next: berth environment check %s", cmp.Or(e.GetStatus().GetMessage(), "it has not answered yet"), e.GetName()))
	}
	return e, nil
}

// awaitFirstContact waits until Berth has tried a new connection. Until then it
// cannot hold deployments to what the cluster can run.
func awaitFirstContact(ctx context.Context, op *operation, e *berthv1.Environment) *berthv1.Environment {
	ctx, cancel := context.WithTimeout(ctx, firstContactTimeout)
	defer cancel()
	for tick := time.Tick(firstContactPoll); e.GetStatus().GetTransitionTime() == nil; <-tick {
		latest, err := op.ask(ctx, "Get")
		if err != nil {
			break
		}
		e = latest.(*berthv1.Environment)
	}
	return e
}
