package main

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// A finding is one element of the protos that breaks one rule.
type finding struct{ file, element, rule, message string }

// judge returns a line for each finding that no waiver covers, and for each
// waiver that covers none, so that the list shrinks as the protos are mended.
func judge(findings []finding, waivers string) (lines []string) {
	open := slices.Clone(findings)
	for waiver := range strings.Lines(waivers) {
		words := strings.Fields(waiver)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		for _, pattern := range words[1:] {
			covers := func(f finding) bool {
				matches, _ := path.Match(pattern, f.element) // A bad pattern is reported as covering nothing.
				return matches && f.rule == words[0]
			}
			if !slices.ContainsFunc(findings, covers) {
				lines = append(lines, fmt.Sprintf("tools/apilint/waivers.txt: %s no longer breaks %s: remove it", pattern, words[0]))
			}
			open = slices.DeleteFunc(open, covers)
		}
	}
	for _, f := range open {
		lines = append(lines, fmt.Sprintf("%s: %s: %s (%s)", f.file, f.element, f.message, f.rule))
	}
	slices.Sort(lines)
	return lines
}
