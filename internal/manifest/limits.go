package manifest

import "go.yaml.in/yaml/v4"

// The limits of one file. docs/cli.md states them.
const (
	maxFileBytes = 4 << 20
	// These three are counted with aliases expanded, where a few lines can stand
	// for more than fits in memory.
	maxValues    = 500_000
	maxTextBytes = 16 << 20
	maxDepth     = 64

	maxProblems = 50
)

// checkExpansion refuses documents that are endless or huge once their aliases
// are followed. Past it, the rest of the package follows them freely.
func checkExpansion(roots []*yaml.Node) *Problem {
	e := expansion{open: map[*yaml.Node]bool{}}
	for _, root := range roots {
		if problem := e.visit(root, 0); problem != nil {
			return problem
		}
	}
	return nil
}

type expansion struct {
	values, textBytes int
	// open has the nodes between the root and the one being visited.
	open map[*yaml.Node]bool
}

func (e *expansion) visit(written *yaml.Node, depth int) *Problem {
	node := resolve(written)
	e.values++
	e.textBytes += len(node.Value)
	switch {
	case e.open[node]:
		return problemAt(written.Line, "the alias *%s is inside its own anchor", clip(node.Anchor))
	case depth > maxDepth:
		return tooDeep(written.Line)
	case e.values > maxValues, e.textBytes > maxTextBytes:
		return problemAt(written.Line, "with its aliases expanded, the file exceeds the limit of %d values or %d MiB", maxValues, maxTextBytes>>20)
	}

	e.open[node] = true
	defer delete(e.open, node)
	for _, child := range node.Content {
		if problem := e.visit(child, depth+1); problem != nil {
			return problem
		}
	}
	return nil
}

func tooDeep(line int) *Problem {
	return problemAt(line, "is nested deeper than the limit of %d levels", maxDepth)
}
