//go:build compat

package compat

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// listCLI reads the programs' help, as some of their commands are in no package that can be imported.
func listCLI(t *testing.T) listing {
	l := listing{}
	for _, program := range []string{"berth", "berth-capacity"} {
		l.addCommand(program, func(command string) string {
			return output(t, filepath.Join(repository, "bin", program), append(strings.Fields(command)[1:], "--help")...)
		})
	}
	return l
}

var (
	subcommandLine = regexp.MustCompile(`(?m)^  (\S+)`)
	flagLine       = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[-\w]+)( \S+)?.*?(?: \(default ("[^"]*"|[\d.hms]+|true)\))?$`)
)

func (l listing) addCommand(command string, help func(command string) string) {
	l.offer("%s", command)
	for section := range strings.SplitSeq(help(command), "\n\n") {
		switch title, body, _ := strings.Cut(section, ":\n"); title {
		case "Aliases":
			for alias := range strings.SplitSeq(body, ",") {
				l.offer("%s is also %s", command, strings.TrimSpace(alias))
			}
		case "Available Commands":
			for _, match := range subcommandLine.FindAllStringSubmatch(body, -1) {
				l.addCommand(command+" "+match[1], help)
			}
		case "Flags", "Global Flags":
			for _, match := range flagLine.FindAllStringSubmatch(body, -1) {
				l.addFlag(command, match[1], match[2], match[3] != "", match[4])
			}
		}
	}
}

func (l listing) addFlag(command, short, long string, takesValue bool, preset string) {
	if long == "--help" {
		return
	}
	flag := command + " " + long
	if takesValue {
		flag += " VALUE"
	}
	l.offer("%s", flag)
	if short != "" {
		l.offer("%s is also %s", flag, short)
	}
	if preset != "" {
		l.offer("%s is %s by default", flag, preset)
	}
}

func TestEditsOfCommands(t *testing.T) {
	list := func(_ *testing.T, source string) listing {
		root, apply, _ := strings.Cut(source, "===\n")
		l := listing{}
		l.addCommand("berth", func(command string) string { return map[string]string{"berth": root, "berth apply": apply}[command] })
		return l
	}
	tryEdits(t, list, `Available Commands:
  apply       Apply manifests
===
Flags:
  -f, --file file          a manifest
      --no-wait            return at once
      --timeout duration   stop waiting (default 5m0s)
`, map[string]edit{
		"a new flag":        {"Flags:\n", "Flags:\n      --prune   delete the rest\n", ""},
		"other words":       {"file          a manifest", "path   what to apply", ""},
		"a renamed command": {"apply ", "put ", "gone: berth apply"},
		"a renamed flag":    {"--no-wait", "--detach", "gone: berth apply --no-wait"},
		"a lost letter":     {"-f, ", "    ", "gone: berth apply --file VALUE is also -f"},
		"a new value":       {"--no-wait ", "--no-wait when", "gone: berth apply --no-wait"},
		"another default":   {"5m0s", "1m0s", "is 5m0s by default"},
	})
}
