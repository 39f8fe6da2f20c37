//go:build compat

package compat

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A listing describes an interface in lines of two kinds. Most offer something,
// and may only be added. "X requires Y" asks something of whoever uses X, and
// may only be dropped, unless X is new too.
type listing map[string]bool

const requires = " requires "

func (l listing) offer(format string, args ...any) { l[fmt.Sprintf(format, args...)] = true }

func (l listing) require(subject, what string) { l[subject], l[subject+requires+what] = true, true }

func parse(text string) listing {
	l := listing{}
	for line := range strings.Lines(text) {
		l[strings.TrimSpace(line)] = true
	}
	return l
}

func (l listing) String() string { return strings.Join(slices.Sorted(maps.Keys(l)), "\n") + "\n" }

// breaks returns what would stop a program that was written against baseline.
func (l listing) breaks(baseline listing) (found []string) {
	for line := range baseline {
		if !l[line] && !strings.Contains(line, requires) {
			found = append(found, "gone: "+line)
		}
	}
	for line := range l {
		if subject, _, demands := strings.Cut(line, requires); demands && baseline[subject] && !baseline[line] {
			found = append(found, "new: "+line)
		}
	}
	slices.Sort(found)
	return found
}

// An edit changes the source of an interface.
type edit struct {
	from, to string
	// want is part of the break that it makes, or empty if it is compatible.
	want string
}

// tryEdits shows that list tells the breaks of an interface from its extensions.
func tryEdits(t *testing.T, list func(t *testing.T, source string) listing, source string, edits map[string]edit) {
	baseline := parse(list(t, source).String())
	for name, e := range edits {
		t.Run(name, func(t *testing.T) {
			assert.Contains(t, source, e.from)
			found := list(t, strings.Replace(source, e.from, e.to, 1)).breaks(baseline)
			if e.want == "" {
				assert.Empty(t, found)
			} else {
				assert.Contains(t, strings.Join(found, "\n"), e.want)
			}
		})
	}
}
