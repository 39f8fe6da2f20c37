package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

const (
	// noLimit is the value of a flag that lifts a limit.
	noLimit = "none"
	// quotaTries bounds how often a change is made again after somebody else's.
	quotaTries = 5
)

func projectQuotaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "quota NAME",
		Short: "Change the most that a project may use",
		Long: `Change the most that a project may use in the environment of the flag -e, or
without it in each one that has no quota of its own. An environment's own quota
starts as a copy of that one. The value "none" lifts a limit.`,
		Example: `  berth project quota risk -e production --cpu 64 --memory 256Gi --gpu 8
  berth project quota risk -e production --gpu none
  berth project quota risk -e production --remove`,
		Args:              oneName,
		ValidArgsFunction: completeOneName(projectNames),
		RunE:              connected(setQuota),
	}
	flags := cmd.Flags()
	flags.Bool("remove", false, "remove the whole quota")
	amounts := map[string]string{
		"cpu": "`cores`, such as 64", "memory": "`bytes`, such as 256Gi", "gpu": "the `number` of GPUs",
		"deployments": "the `number` of deployments", "secrets": "the `number` of secrets",
	}
	for name, usage := range amounts {
		flags.String(name, "", usage)
		cmd.MarkFlagsMutuallyExclusive(name, "remove")
	}
	cmd.MarkFlagsOneRequired(append(slices.Sorted(maps.Keys(amounts)), "remove")...)
	return cmd
}

func setQuota(ctx context.Context, s *session, args []string) error {
	if err := environmentSetting.refuseEmptyFlag(s.cmd); err != nil {
		return err
	}
	environment := cmp.Or(environmentSetting.fromFlag(s.cmd), berthv1.All)
	for try := 1; ; try++ {
		project, err := s.api.Projects.GetProject(ctx, &berthv1.GetProjectRequest{Name: args[0]})
		if err != nil {
			return err
		}
		usage := project.GetQuotaUsed()
		project.QuotaUsed = nil
		if err := changeQuota(s.cmd, project, environment); err != nil {
			return err
		}
		// It has its etag, so a change made in between is not undone.
		stored, err := s.api.Projects.PutProject(ctx, &berthv1.PutProjectRequest{Name: args[0], Project: project})
		if status.Code(err) == codes.Aborted && try < quotaTries {
			continue
		} else if err != nil {
			return err
		}
		stored.QuotaUsed = usage
		return s.printProject(stored)
	}
}

func changeQuota(cmd *cobra.Command, project *berthv1.Project, environment string) error {
	if remove, _ := cmd.Flags().GetBool("remove"); remove {
		delete(project.Quotas, environment)
		return nil
	}
	// From what holds there now, or else setting one limit would lift the others.
	quota := proto.CloneOf(cmp.Or(quotaIn(project, environment), &berthv1.Quota{}))
	for flag, field := range map[string]*string{"cpu": &quota.Cpu, "memory": &quota.Memory} {
		switch value := cmd.Flag(flag).Value.String(); {
		case value == noLimit:
			*field = ""
		case value != "":
			*field = value
		case cmd.Flags().Changed(flag):
			return usagef("--%s must be an amount or %s", flag, noLimit)
		}
	}
	for flag, field := range map[string]**int32{"gpu": &quota.Gpu, "deployments": &quota.Deployments, "secrets": &quota.Secrets} {
		value := cmd.Flag(flag).Value.String()
		switch count, err := strconv.ParseUint(value, 10, 31); {
		case value == noLimit:
			*field = nil
		case err == nil:
			*field = new(int32(count))
		case cmd.Flags().Changed(flag):
			return usagef("--%s must be a whole number or %s, not %q", flag, noLimit, value)
		}
	}
	if project.Quotas == nil {
		project.Quotas = map[string]*berthv1.Quota{}
	}
	project.Quotas[environment] = quota
	return nil
}

func quotaIn(project *berthv1.Project, environment string) *berthv1.Quota {
	return cmp.Or(project.GetQuotas()[environment], project.GetQuotas()[berthv1.All])
}

// printProject adds a row for each environment with a quota or some use, whose cells read USED/LIMIT.
func (s *session) printProject(project *berthv1.Project) error {
	environments := slices.AppendSeq(slices.Collect(maps.Keys(project.GetQuotas())), maps.Keys(project.GetQuotaUsed()))
	slices.Sort(environments)
	environments = slices.Compact(environments)
	if len(environments) > 0 && environments[0] == berthv1.All {
		environments = append(environments[1:], berthv1.All)
	}
	rows := table[string]{
		header: []string{"ENVIRONMENT", "CPU", "MEMORY", "GPU", "DEPLOYMENTS", "SECRETS"},
		cells: func(environment string) []string {
			cells, limits := amountsOf(project.GetQuotaUsed()[environment]), amountsOf(quotaIn(project, environment))
			for i, limit := range limits {
				if cells[i] = cmp.Or(cells[i], "0"); limit != "" {
					cells[i] += "/" + limit
				}
			}
			if environment == berthv1.All {
				environment = "(other)"
			}
			return append([]string{environment}, cells...)
		},
	}
	var out sheet
	out.WriteString(projectTable().render(project))
	if len(environments) > 0 {
		out.section("Used/quota", rows.render(environments...))
	}
	return s.print(message{project}, out.String())
}

// amountsOf returns "" for each amount that is left out.
func amountsOf(quota *berthv1.Quota) []string {
	quota = cmp.Or(quota, &berthv1.Quota{})
	amounts := []string{quota.GetCpu(), quota.GetMemory(), "", "", ""}
	for i, count := range []*int32{quota.Gpu, quota.Deployments, quota.Secrets} {
		if count != nil {
			amounts[2+i] = strconv.Itoa(int(*count))
		}
	}
	return amounts
}
