package store

import (
	"encoding/json"
	"time"

	"github.com/google/uuid"
)

// A Reading is what a pod says of its time on a node.
type Reading struct {
	// Pod is its UID. Its namespace decides the project, as a label could name another's.
	Pod, Namespace, Deployment string
	Labels                     map[string]string
	// End is zero while it is on the node.
	Start, End time.Time
	GPUType    string
	Rate
}

// A Rate is what a pod reserves, and what an hour of that costs.
type Rate struct {
	Cores     float64
	MemoryGiB float64 `gorm:"column:memory_gib"`
	GPUs      float64 `gorm:"column:gpus"`
	// USDPerHour is nil if it is not known.
	USDPerHour *float64 `gorm:"column:usd_per_hour"`
}

type accountRow struct {
	ID                         string `gorm:"primaryKey"`
	ProjectUID                 string
	Project, Environment, Name string
	GPUType                    string            `gorm:"column:gpu_type"`
	Labels                     map[string]string `gorm:"serializer:json"`
}

func (accountRow) TableName() string { return "usage_accounts" }

// identified returns the account with the id that follows from the rest of it.
func (a accountRow) identified() accountRow {
	text, _ := json.Marshal([]any{a.ProjectUID, a.Environment, a.Name, a.GPUType, a.Labels}) // Strings always have a JSON form.
	a.ID = uuid.NewSHA1(uuid.Nil, text).String()
	return a
}

type spanRow struct {
	Pod       string    `gorm:"primaryKey"`
	StartTime time.Time `gorm:"primaryKey"`
	EndTime   *time.Time
	Vanished  bool
	Account   string
	Rate
}

func (spanRow) TableName() string { return "usage_spans" }

// follow returns the spans to write for a reading, given the pod's newest, which
// may be nil. It returns none for a reading that has been stored, or that is out of date.
func follow(last *spanRow, r Reading, account string, now time.Time) []spanRow {
	next := spanRow{Pod: r.Pod, StartTime: r.Start, Account: account, Rate: r.Rate}
	switch {
	case last == nil:
		return []spanRow{next.until(r.End)}
	case last.EndTime != nil && (!last.Vanished || !r.End.IsZero() && !r.End.After(*last.EndTime)):
		return nil
	case last.EndTime != nil:
		next.StartTime = *last.EndTime
		return []spanRow{next.until(r.End)}
	}

	// A price that is learnt late holds from the start. One that is lost with its node stays.
	same, learnt := *last, last.USDPerHour == nil && r.USDPerHour != nil
	if learnt {
		same.USDPerHour = r.USDPerHour
	} else if r.USDPerHour == nil {
		next.USDPerHour = last.USDPerHour
	}
	switch {
	case !r.End.IsZero():
		return []spanRow{same.until(r.End)}
	case (same.Account != next.Account || !same.equal(next.Rate)) && now.After(same.StartTime):
		next.StartTime = now
		return []spanRow{same.until(now), next}
	case learnt:
		return []spanRow{same}
	}
	return nil
}

// until ends a span, unless the time is zero. Two clocks may put an end before its start.
func (s spanRow) until(end time.Time) spanRow {
	if !end.IsZero() {
		s.EndTime = new(s.StartTime.Add(max(end.Sub(s.StartTime), 0)))
	}
	return s
}

func (r Rate) equal(other Rate) bool {
	if r.USDPerHour != nil && other.USDPerHour != nil && *r.USDPerHour == *other.USDPerHour {
		other.USDPerHour = r.USDPerHour
	}
	return r == other
}
