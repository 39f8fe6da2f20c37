package platform

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/store"
)

// A rule says who may make a call.
type rule struct {
	role string
	// reach says how much of the call's scope the role must hold in.
	reach reach
	// changes is set for a call that the audit trail has even if it is allowed.
	changes bool
}

type reach int

const (
	// whole is all of the project and environment that the request names, or of all where it names none.
	whole reach = iota
	// part is some of it. The call itself leaves out the rest.
	part
	// everywhere is all projects and environments, whatever the request names.
	everywhere
	// nowhere is for what any token may ask.
	nowhere
)

var (
	view       = rule{berthv1.RoleViewer, whole, false}
	browse     = rule{berthv1.RoleViewer, part, false}
	try        = rule{berthv1.RoleDeployer, whole, false}
	deploy     = rule{berthv1.RoleDeployer, whole, true}
	manage     = rule{berthv1.RoleAdmin, whole, true}
	oversee    = rule{berthv1.RoleAdmin, part, false}
	inspect    = rule{berthv1.RoleAdmin, everywhere, false}
	administer = rule{berthv1.RoleAdmin, everywhere, true}
)

// rules has each call by name. One that is missing is refused to all.
var rules = map[string]rule{
	"GetDeployment": view, "RenderDeployment": view, "WaitDeployment": view,
	"GetRevision": view, "ListRevisions": view, "ListEvents": view, "ListPods": view, "StreamLogs": view,
	"GetRun": view, "ListRuns": view, "WaitRun": view, "StreamRunLogs": view,
	"ListDeployments": browse, "WatchDeployments": browse, "GetUsage": browse,
	"PlanDeployment": try,
	"PutDeployment":  deploy, "PatchDeployment": deploy, "DeleteDeployment": deploy, "RollbackDeployment": deploy, "PromoteDeployment": deploy,
	"StopDeployment": deploy, "StartDeployment": deploy, "RestartDeployment": deploy, "HoldDeployment": deploy, "ResumeDeployment": deploy,
	"PauseRollout": deploy, "ResumeRollout": deploy, "ApproveRollout": deploy, "AbortRollout": deploy, "RetryRollout": deploy,
	"PutRun": deploy, "CancelRun": deploy,
	// It may take over a namespace that was nobody's.
	"AdoptDeployment": administer,

	"GetSecret": view, "ListSecrets": browse, "PutSecret": deploy, "DeleteSecret": deploy,

	"GetProject": browse, "ListProjects": {reach: nowhere}, "PutProject": administer, "DeleteProject": administer,
	"GetEnvironment": browse, "ListEnvironments": {reach: nowhere}, "CheckEnvironment": inspect, "PutEnvironment": administer, "DeleteEnvironment": administer,
	"ResumeEnvironment": administer, "GetCapacity": inspect,

	"GetMember": view, "ListMembers": view, "PutMember": manage, "DeleteMember": manage, "ListAuditEntries": oversee,
	"GetCaller": {reach: nowhere}, "GetVersion": {reach: nowhere}, "ServerReflectionInfo": {reach: nowhere},
	"CreateToken": manage, "ListTokens": oversee, "RevokeToken": {berthv1.RoleAdmin, part, true}, "ExchangeToken": {reach: nowhere, changes: true},
}

// Authorize refuses a call that the caller has no role for. It looks nothing
// up, so a refusal does not tell whether the thing exists.
func Authorize(ctx context.Context, fullMethod string, request proto.Message) error {
	method, caller := path.Base(fullMethod), principalOf(ctx)
	r, known := rules[method]
	switch _, exchanges := request.(*berthv1.ExchangeTokenRequest); {
	case !known:
		return fmt.Errorf("the call %s has no rule", fullMethod)
	case exchanges && caller.signedIn == nil:
		return refuse(ErrForbidden, "an exchange takes an OIDC ID token as its bearer token, not one of Berth's")
	case !exchanges && caller.signedIn != nil:
		return refuse(ErrUnauthenticated, "an ID token has to be exchanged first, by `berth login` or POST /v1/tokens:exchange")
	}

	scope := scopeOf(request)
	switch request := request.(type) {
	case *berthv1.PutRunRequest, *berthv1.GetRunRequest, *berthv1.WaitRunRequest, *berthv1.CancelRunRequest,
		*berthv1.ListRunsRequest, *berthv1.StreamRunLogsRequest, *berthv1.StreamLogsRequest:
		if scope.Environment == berthv1.All {
			r.reach = part
		}
	case *berthv1.PromoteDeploymentRequest:
		if err := view.check(ctx, store.Scope{Project: request.GetProject(), Environment: request.GetEnvironment()}); err != nil {
			return err
		}
	case *berthv1.DeleteDeploymentRequest:
		if request.GetOrphan() || request.GetAbandon() {
			r = manage // What is left running counts towards no quota.
		}
	case *berthv1.RevokeTokenRequest:
		if caller.isToken(request) {
			return nil
		}
	}
	return r.check(ctx, scope)
}

func (c principal) isToken(request *berthv1.RevokeTokenRequest) bool {
	return c.GetToken() == request.GetName() && c.tokenProject == request.GetProject()
}

func (r rule) check(ctx context.Context, scope store.Scope) error {
	held := scopes(ctx, r.role)
	if r.reach == everywhere {
		scope = store.Everywhere[0]
	}
	if r.reach == nowhere || r.reach == part && held.Touch(scope) || held.Cover(scope) {
		return nil
	}
	where := func(noun, name string) string {
		switch {
		case name != berthv1.All:
			return fmt.Sprintf("%s %.70q", noun, name)
		case r.reach == part:
			return "some " + noun
		}
		return "every " + noun
	}
	return refuse(ErrForbidden, "%s lacks the role %s in %s and %s; `berth whoami` shows its roles",
		Caller(ctx), r.role, where("project", scope.Project), where("environment", scope.Environment))
}

// scopeOf returns the project and environment that a request acts on.
func scopeOf(request proto.Message) store.Scope {
	scope := store.Scope{Project: text(request, "project"), Environment: cmp.Or(text(request, "target"), text(request, "environment"))}
	switch request.ProtoReflect().Descriptor().ParentFile() {
	case berthv1.File_berth_v1_project_proto:
		scope.Project = text(request, "name")
	case berthv1.File_berth_v1_environment_proto:
		scope.Environment = text(request, "name")
	}
	return store.Scope{Project: cmp.Or(scope.Project, berthv1.All), Environment: cmp.Or(scope.Environment, berthv1.All)}
}

// text returns a request's string field of that name, or "".
func text(request proto.Message, name protoreflect.Name) string {
	m := request.ProtoReflect()
	if field := m.Descriptor().Fields().ByName(name); field != nil && field.Kind() == protoreflect.StringKind {
		return m.Get(field).String()
	}
	return ""
}
