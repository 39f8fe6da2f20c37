package berthv1

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
)

// Condition returns the condition of that type, or nil.
func (x *DeploymentStatus) Condition(conditionType string) *Condition {
	for _, c := range x.GetConditions() {
		if c.GetType() == conditionType {
			return c
		}
	}
	return nil
}

// SetCondition sets a condition, and its transition time if that changes it.
// It replaces the list, so another status may share the old one.
func (x *DeploymentStatus) SetCondition(conditionType string, status bool, now time.Time) {
	changed := &Condition{Type: conditionType, Status: status, TransitionTime: timestamppb.New(now)}
	switch old := x.Condition(conditionType); {
	case old == nil:
		x.Conditions = append(slices.Clone(x.Conditions), changed)
	case old.Status != status:
		x.Conditions = slices.Clone(x.Conditions)
		x.Conditions[slices.Index(x.Conditions, old)] = changed
	}
}
