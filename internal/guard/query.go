package guard

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// Placeholders are what a query may have filled in.
var Placeholders = []string{"$deployment", "$namespace", "$pods", "$revision", "$window"}

// placeholder passes over the $1 of label_replace, and the $ that ends a regular expression.
var placeholder = regexp.MustCompile(`\$[A-Za-z_]\w*`)

// UnknownPlaceholder returns the first in a query that nothing would be filled in for, or "".
func UnknownPlaceholder(query string) string {
	for _, name := range placeholder.FindAllString(query, -1) {
		if !slices.Contains(Placeholders, name) {
			return name
		}
	}
	return ""
}

// fill needs no quoting, as every name has only lower-case letters, digits and "-".
func fill(query string, d *berthv1.Deployment, pods []string, window time.Duration) string {
	values := map[string]string{
		"$deployment": d.GetName(), "$namespace": d.GetStatus().GetNamespace(), "$pods": strings.Join(pods, "|"),
		"$revision": fmt.Sprint(d.GetRevision()), "$window": fmt.Sprintf("%ds", max(window/time.Second, 1)),
	}
	return placeholder.ReplaceAllStringFunc(query, func(name string) string { return values[name] })
}
