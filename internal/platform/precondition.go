package platform

import "github.com/berth-ml/berth/internal/store"

// A precondition is what a write expects to find.
type precondition struct {
	noun, name string
	etag       string
	createOnly bool
}

// check takes the etag of the stored resource, which is "" if there is none.
func (c precondition) check(stored string) error {
	switch {
	case c.createOnly && stored != "":
		return refuse(ErrExists, "%s %q already exists", c.noun, c.name)
	case c.etag == "" || c.etag == stored:
		return nil
	case stored == "":
		return refuse(ErrStale, "%s %q does not exist, so it cannot be at etag %q", c.noun, c.name, c.etag)
	}
	return refuse(ErrStale, "%s %q has changed since it was read", c.noun, c.name)
}

// matchPath refuses a body that names another resource than the path does.
func (v *Violations) matchPath(field, inBody, inPath string) {
	if inBody != "" && inBody != inPath {
		v.Add(field, "is %.70q in the body but %q in the path", inBody, inPath)
	}
}

func (v *Violations) matchKey(body store.Named, path store.Key) {
	v.matchPath("name", body.GetName(), path.Name)
	v.matchPath("project", body.GetProject(), path.Project)
	v.matchPath("environment", body.GetEnvironment(), path.Environment)
}
