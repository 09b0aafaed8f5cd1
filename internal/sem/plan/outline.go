package plan

import "sync"

// Outline is the parts of a plan by kind, from one walk that goes into subqueries too.
type Outline struct {
	// Nodes has every operator, readers first.
	Nodes []Node
	// Operations, Cases, Calls and Subqueries are those of every expression, the outer ones first.
	Operations []Placed[*Operation]
	Cases      []Placed[*Case]
	Calls      []Placed[*Call]
	Subqueries []Placed[*Subquery]

	// flow is worked out when first asked for, as most outlines are only searched.
	flow func() flow
}

// flow is where the rows of each operator go.
type flow struct {
	// reader has, for a node, the one that its own columns flow into. rereads has the later reads of a CTE.
	reader   map[*Step]Node
	rereads  map[Node][]Node
	obscured map[*Block]bool
}

// Placed is an expression and the operator that evaluates it.
type Placed[T Expr] struct {
	Expr T
	Node Node
}

// NewOutline walks a plan.
func NewOutline(root Node) *Outline {
	// These start on the stack, so that only their final size is allocated.
	nodes, exprs := make([]Node, 0, 128), make([]Expr, 0, 64)
	operations, calls := make([]Placed[*Operation], 0, 256), make([]Placed[*Call], 0, 256)
	o := &Outline{}
	var entered visited[*Column]
	walkUp(root, func(node Node, next []Node) []Node {
		nodes, next = append(nodes, node), AppendInputs(next, node)
		for exprs = AppendExprs(exprs[:0], node); len(exprs) > 0; {
			e := exprs[len(exprs)-1]
			exprs = exprs[:len(exprs)-1]
			switch e := e.(type) {
			case *Ref:
				if e.Column.Kind == Inline && entered.add(e.Column) {
					exprs = append(exprs, e.Column.Expr)
				}
				continue
			case *Operation:
				operations = append(operations, Placed[*Operation]{e, node})
			case *Case:
				o.Cases = append(o.Cases, Placed[*Case]{e, node})
			case *Call:
				calls = append(calls, Placed[*Call]{e, node})
			case *Subquery:
				o.Subqueries, next = append(o.Subqueries, Placed[*Subquery]{e, node}), append(next, e.Node)
			}
			exprs = AppendOperands(exprs, e)
		}
		return next
	})
	o.Nodes, o.Operations, o.Calls = append(o.Nodes, nodes...), append(o.Operations, operations...), append(o.Calls, calls...)
	o.flow = sync.OnceValue(func() flow { return flowOf(o.Nodes) })
	return o
}

func flowOf(nodes []Node) flow {
	f := flow{make(map[*Step]Node, len(nodes)), map[Node][]Node{}, map[*Block]bool{}}
	var inputs []Node
	for _, node := range nodes {
		switch n := node.(type) {
		case *Reread:
			f.rereads[n.Input] = append(f.rereads[n.Input], n)
			continue
		case *Opaque:
			f.obscured[n.Block] = true
		}
		inputs = AppendInputs(inputs[:0], node)
		for _, input := range inputs {
			f.reader[input.At()] = node
		}
	}
	return f
}

// Reader is the operator that a node's own columns flow into, or nil.
func (o *Outline) Reader(node Node) Node { return o.flow().reader[node.At()] }

// Downstream calls visit once for each operator that a node's rows flow into, by any read of a
// CTE. If visit returns false, it does not go on from that operator.
func (o *Outline) Downstream(from Node, visit func(Node) bool) {
	walk([]Node{from}, func(node Node, next []Node) []Node {
		if node != from && !visit(node) {
			return next
		}
		if reader := o.Reader(node); reader != nil {
			next = append(next, reader)
		}
		return append(next, o.flow().rereads[node]...)
	})
}

// Obscured reports whether a select has a part that is not known, which may be a clause.
func (o *Outline) Obscured(block *Block) bool { return o.flow().obscured[block] }

// Sides says which sides of a join something comes from.
type Sides uint8

// Elsewhere is a later table, an outer query, or a place that is not known.
const (
	LeftSide Sides = 1 << iota
	RightSide
	Elsewhere
	BothSides = LeftSide | RightSide
)

// SideOf says which side of a join gives a column.
func (o *Outline) SideOf(join *Join, c *Column) Sides {
	for node := c.Node; node != nil && node != Node(join); node = o.Reader(node) {
		switch node {
		case join.Left:
			return LeftSide
		case join.Right:
			return RightSide
		}
	}
	return Elsewhere
}

// SidesOf says which sides of a join an expression reads.
func (o *Outline) SidesOf(join *Join, e Expr) (sides Sides) {
	Inspect(e, func(e Expr) bool {
		switch e := e.(type) {
		case *Ref:
			if e.Column.Kind != Inline {
				sides |= o.SideOf(join, e.Column)
			} else if e.Column.Guessed {
				sides |= Elsewhere
			}
		case *Subquery:
			if e.Correlated {
				sides |= Elsewhere
			}
		case *Unknown:
			if !e.InText {
				sides |= Elsewhere
			}
		}
		return true
	})
	return sides
}

// Later lists what the rest of a join's own select asks of every row: the parts of the
// conditions of later inner joins, and of the `where`.
func (o *Outline) Later(join *Join) (conditions []Placed[Expr]) {
	for node := o.Reader(join); node != nil && node.At().Block == join.Block; node = o.Reader(node) {
		switch node.(type) {
		case *Aggregate, *Window:
			return conditions
		}
		for _, condition := range Conditions(node) {
			conditions = append(conditions, Placed[Expr]{condition, node})
		}
	}
	return conditions
}
