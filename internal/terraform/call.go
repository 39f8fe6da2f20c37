package terraform

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/client"
)

// A call is one operation of the API.
type call struct{ protoreflect.MethodDescriptor }

// calls returns all of them, by name.
var calls = sync.OnceValue(func() map[string]call {
	all := map[string]call{}
	protoregistry.GlobalFiles.RangeFilesByPackage(berthv1.File_berth_v1_spec_proto.Package(), func(file protoreflect.FileDescriptor) bool {
		for service := range each(file.Services()) {
			for method := range each(service.Methods()) {
				all[string(method.Name())] = call{method}
			}
		}
		return true
	})
	return all
})

// actions are the calls that change something, other than what a resource stands for.
var actions = []string{
	"AdoptDeployment", "HoldDeployment", "PatchDeployment", "PromoteDeployment", "RestartDeployment", "ResumeDeployment",
	"RollbackDeployment", "StartDeployment", "StopDeployment", "PutRun", "CancelRun", "ResumeEnvironment", "RevokeToken",
	"PauseRollout", "ResumeRollout", "ApproveRollout", "AbortRollout", "RetryRollout",
}

func (c call) acts() bool { return slices.Contains(actions, string(c.Name())) }

// reads reports whether c can be a data source.
func (c call) reads() bool { return c.rule().GetGet() != "" && !c.IsStreamingServer() }

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// typeName is berth_runs for ListRuns, and berth_cancel_run for CancelRun.
func (c call) typeName() string {
	name := strings.TrimPrefix(strings.TrimPrefix(string(c.Name()), "Get"), "List")
	return "berth_" + strings.ToLower(wordStart.ReplaceAllString(name, "_$0"))
}

func (c call) rule() *annotations.HttpRule {
	rule, _ := proto.GetExtension(c.Options(), annotations.E_Http).(*annotations.HttpRule)
	return rule
}

var pathField = regexp.MustCompile(`\{(\w+)\}`)

// key returns the fields that say what c is about, from the widest.
func (c call) key() (fields []string) {
	rule := c.rule()
	for _, match := range pathField.FindAllStringSubmatch(rule.GetGet()+rule.GetPut()+rule.GetPost()+rule.GetPatch()+rule.GetDelete(), -1) {
		fields = append(fields, match[1])
	}
	return fields
}

// isScope reports whether a field of a key has a default in the provider.
func isScope(field string) bool { return field == "project" || field == "environment" }

// arguments returns the attributes of c's request. Where there is state, it
// can show the provider's defaults.
func (c call) arguments(hasState bool) attributes {
	all := inputs(c.Input())
	for _, name := range c.key() {
		switch field := c.Input().Fields().ByName(protoreflect.Name(name)); {
		case isScope(name):
			all[name] = schema.StringAttribute{Optional: true, Computed: hasState, MarkdownDescription: "Default: the provider's."}
		default:
			all[name] = place{required: true}.attribute(field)
		}
	}
	return all
}

// fillScope gives o the provider's project and environment where c needs one that o lacks.
func (p *berth) fillScope(c call, o object) error {
	for _, name := range c.key() {
		switch {
		case !isScope(name) || !o[name].IsNull():
		case p.api == nil:
			return errNotConfigured
		case p.defaults[name] == "":
			return fmt.Errorf("%s is required; set it here, in the provider, or in BERTH_%s", name, strings.ToUpper(name))
		default:
			o.set(name, p.defaults[name])
		}
	}
	return nil
}

// request returns c's request with the attributes of o that it has fields for.
func (p *berth) request(c call, o object) (proto.Message, error) {
	if err := p.fillScope(c, o); err != nil {
		return nil, err
	}
	return o.decode(c.Input())
}

// invoke makes a call once.
func (p *berth) invoke(ctx context.Context, c call, request proto.Message) (proto.Message, error) {
	if p.api == nil {
		return nil, errNotConfigured
	}
	answer := newMessage(c.Output())
	return answer, p.api.Invoke(ctx, c, request, answer)
}

// insist is invoke for a call that is safe to repeat. It outlasts a restart of the server.
func (p *berth) insist(ctx context.Context, c call, request proto.Message) (proto.Message, error) {
	return client.Retry(ctx, p.api, func() (proto.Message, error) { return p.invoke(ctx, c, request) })
}
