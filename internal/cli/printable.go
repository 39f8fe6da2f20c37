package cli

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// colours are common in logs, and only noise once they are spelt out.
var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// printable makes text from a server or a pod one line that a terminal shows
// and does not obey.
func printable(text string) string {
	var out strings.Builder
	for _, r := range colours.ReplaceAllString(text, "") {
		switch {
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
