package manifest

import (
	"fmt"
	"strconv"
)

// A Position is a place in a file.
type Position struct {
	File string
	// Line counts from 1. It is 0 for the file as a whole.
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// A Problem is one mistake in a manifest.
type Problem struct {
	Position
	// Field is a path such as spec.env["A"], or empty.
	Field       string
	Description string
}

func (p *Problem) Error() string {
	if p.Field == "" {
		return fmt.Sprintf("%s: %s", p.Position, p.Description)
	}
	return fmt.Sprintf("%s: %s: %s", p.Position, p.Field, p.Description)
}

// problemAt returns a problem whose file the caller fills in.
func problemAt(line int, format string, args ...any) *Problem {
	return &Problem{Position: Position{Line: line}, Description: fmt.Sprintf(format, args...)}
}

// clip shortens a key or value that is to be quoted in a problem. The longest
// key that the API accepts, a label's, fits.
func clip(text string) string { return fmt.Sprintf("%.320s", text) }
