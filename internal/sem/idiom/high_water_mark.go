package idiom

import (
	"github.com/il-review/il-review/internal/sem/plan"
)

// highWaterMarks holds the columns of a plan that are the greatest value in {{ this }}.
type highWaterMarks map[*plan.Column]bool

// findHighWaterMarks looks for a max(), or the first row of a descending order, over {{ this }} alone.
func findHighWaterMarks(root plan.Node) highWaterMarks {
	marks, loaded := highWaterMarks{}, Loaded{}
	mark := func(node plan.Node, columns []*plan.Column, takes func(*plan.Column) bool) {
		for _, c := range columns {
			if takes(c) && loaded.Only(node) {
				marks[c] = true
			}
		}
	}
	isMax := func(c *plan.Column) bool { return c.Expr.(*plan.Call).Name == "max" }
	plan.WalkAll(root, func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Aggregate:
			mark(n, n.Calls, isMax)
		case *plan.Window:
			mark(n, n.Calls, isMax)
		case *plan.Limit:
			if items, listed := n.Input.(*plan.Project); listed && len(n.Order) > 0 {
				mark(n, items.Columns, func(*plan.Column) bool { return n.Order[0].Desc })
			}
		}
		return true
	})
	return marks
}

// in reports whether an expression's value comes from a mark, directly or through a
// CTE. Of a subquery only what it gives counts, not what its own filter compares with.
func (marks highWaterMarks) in(e plan.Expr) (found bool) {
	if len(marks) == 0 {
		return false
	}
	var buffer [8]*plan.Column
	plan.Trace(plan.AppendReads(buffer[:0], e), func(c *plan.Column) bool {
		found = found || marks[c]
		return !found
	})
	return found
}

// Loaded remembers which stored tables the nodes of a plan read.
type Loaded map[plan.Node]tablesRead

type tablesRead struct{ this, others bool }

// Only reports whether all the stored rows that a node reads are those of {{ this }}.
func (l Loaded) Only(node plan.Node) bool { return l.read(node) == tablesRead{this: true} }

func (l Loaded) read(node plan.Node) tablesRead {
	read, known := l[node]
	if known {
		return read
	}
	if scan, ok := node.(*plan.Scan); ok {
		read = tablesRead{scan.Kind == plan.ThisTable, scan.Table != ""}
	}
	for _, input := range plan.AppendInputs(nil, node) {
		below := l.read(input)
		read = tablesRead{read.this || below.this, read.others || below.others}
	}
	l[node] = read
	return read
}

// FromThis reports whether {{ this }} goes into an expression, or into a subquery of it.
func FromThis(e plan.Expr) bool {
	loaded := Loaded{}
	return plan.FromSource(e, readsThis) || plan.FromSource(e, func(s *plan.Subquery) bool { return loaded.read(s.Node).this })
}
