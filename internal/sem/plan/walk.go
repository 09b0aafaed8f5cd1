package plan

import "slices"

// AppendOperands appends the expressions directly below one. Those of a
// Subquery's own plan are not among them, nor is the Expr of an Inline column.
func AppendOperands(out []Expr, e Expr) []Expr {
	switch e := e.(type) {
	case *Operation:
		return append(out, e.Args...)
	case *Cast:
		return append(out, e.X)
	case *Case:
		for _, when := range e.Whens {
			out = append(out, when.Condition, when.Result)
		}
		return append(out, e.Else)
	case *Call:
		out = appendKeys(append(out, e.Args...), e.WithinGroup)
		if e.Over != nil {
			out = appendKeys(append(out, e.Over.PartitionBy...), e.Over.OrderBy)
		}
	case *Subquery:
		return appendSome(out, e.Test)
	case *Unknown:
		return append(out, e.Args...)
	}
	return out
}

func appendKeys(out []Expr, orders []Order) []Expr {
	for _, order := range orders {
		out = append(out, order.Expr)
	}
	return out
}

func appendSome(out []Expr, exprs ...Expr) []Expr {
	for _, e := range exprs {
		if e != nil {
			out = append(out, e)
		}
	}
	return out
}

// Inspect calls visit for an expression, which may be nil, and for each below it,
// parents first. If visit returns false, it does not go below that one. It goes
// once into each Inline column, and into no other column or subquery.
func Inspect(root Expr, visit func(Expr) bool) {
	var entered visited[*Column]
	var buffer [16]Expr
	for stack := appendSome(buffer[:0], root); len(stack) > 0; {
		top := len(stack) - 1
		e := stack[top]
		if stack = stack[:top]; !visit(e) {
			continue
		}
		if ref, ok := e.(*Ref); !ok {
			stack = AppendOperands(stack, e)
			slices.Reverse(stack[top:])
		} else if ref.Column.Kind == Inline && entered.add(ref.Column) {
			stack = append(stack, ref.Column.Expr)
		}
	}
}

// Find returns the first expression of type T that Inspect meets and that match
// accepts. A nil match accepts any.
func Find[T Expr](root Expr, match func(T) bool) (first T, found bool) {
	Inspect(root, func(e Expr) bool {
		if candidate, ok := e.(T); ok && !found && (match == nil || match(candidate)) {
			first, found = candidate, true
		}
		return !found
	})
	return first, found
}

// Hidden reports whether a part of an expression, which may be nil, is not known. A
// hole inside a string hides only that string.
func Hidden(e Expr) bool {
	_, found := Find(e, func(u *Unknown) bool { return !u.InText })
	return found
}

// AppendReads appends the columns that flow into an expression, with repeats: those
// that it names, and the output of its subqueries other than `exists`.
func AppendReads(out []*Column, root Expr) []*Column {
	Inspect(root, func(e Expr) bool {
		switch e := e.(type) {
		case *Ref:
			if e.Column.Kind != Inline || e.Column.Name != "" {
				out = append(out, e.Column)
				return false
			}
		case *Subquery:
			if e.Kind != Exists {
				out = append(out, e.Columns...)
			}
		}
		return true
	})
	return out
}

// Unwrap returns what an expression stands for, through any Inline columns.
func Unwrap(e Expr) Expr {
	for {
		ref, ok := e.(*Ref)
		if !ok || ref.Column.Kind != Inline {
			return e
		}
		e = ref.Column.Expr
	}
}

// Conjuncts splits a condition, which may be nil, at its `and`s.
func Conjuncts(condition Expr) (parts []Expr) {
	Inspect(condition, func(e Expr) bool {
		if and, ok := e.(*Operation); ok && and.Op == And {
			return true
		}
		parts = append(parts, e)
		return false
	})
	return parts
}

// Conditions lists what a node makes every one of its rows meet: each part, between
// `and`s, of a Filter's or an inner Join's condition.
func Conditions(node Node) []Expr {
	switch n := node.(type) {
	case *Filter:
		return Conjuncts(n.Condition)
	case *Join:
		if n.Kind == Inner {
			return Conjuncts(n.On)
		}
	}
	return nil
}

// AppendInputs appends the operators whose rows a node reads. Subqueries in its
// expressions are not among them.
func AppendInputs(out []Node, node Node) []Node {
	switch n := node.(type) {
	case *Project:
		return append(out, n.Input)
	case *Filter:
		return append(out, n.Input)
	case *Join:
		return append(out, n.Left, n.Right)
	case *Aggregate:
		return append(out, n.Input)
	case *Window:
		return append(out, n.Input)
	case *Distinct:
		return append(out, n.Input)
	case *SetOp:
		return append(out, n.Branches...)
	case *Limit:
		return append(out, n.Input)
	case *Reread:
		return append(out, n.Input)
	case *Pivot:
		return append(out, n.Input)
	case *Opaque:
		return append(out, n.Inputs...)
	}
	return out
}

// AppendExprs appends the expressions that a node evaluates.
func AppendExprs(out []Expr, node Node) []Expr {
	switch n := node.(type) {
	case *Values:
		for _, row := range n.Rows {
			out = append(out, row...)
		}
	case *Project:
		return appendDefinitions(out, n.Columns)
	case *Filter:
		return append(out, n.Condition)
	case *Join:
		return appendSome(out, n.On, n.Match)
	case *Aggregate:
		return appendDefinitions(appendDefinitions(out, n.Keys), n.Calls)
	case *Window:
		return appendDefinitions(out, n.Calls)
	case *Limit:
		return appendSome(appendKeys(out, n.Order), n.Count, n.Offset)
	case *TableFunction:
		return append(out, n.Call)
	case *Pivot:
		return append(out, n.Exprs...)
	}
	return out
}

func appendDefinitions(out []Expr, columns []*Column) []Expr {
	for _, c := range columns {
		out = append(out, c.Expr)
	}
	return out
}

// Walk calls visit once for a node and for each whose rows lead to it, readers
// first. If visit returns false, it does not go on to that node's inputs.
func Walk(root Node, visit func(Node) bool) {
	walkUp(root, func(n Node, next []Node) []Node {
		if visit(n) {
			return AppendInputs(next, n)
		}
		return next
	})
}

// WalkAll is Walk that goes into the subqueries of expressions too.
func WalkAll(root Node, visit func(Node) bool) {
	var exprs []Expr
	walkUp(root, func(n Node, next []Node) []Node {
		if !visit(n) {
			return next
		}
		next = AppendInputs(next, n)
		if block := n.At().Block; block != nil && !block.HasSubquery {
			return next
		}
		exprs = AppendExprs(exprs[:0], n)
		for _, e := range exprs {
			Inspect(e, func(e Expr) bool {
				if subquery, ok := e.(*Subquery); ok {
					next = append(next, subquery.Node)
				}
				return true
			})
		}
		return next
	})
}

// EachExpr calls visit for each expression of type T that a plan evaluates, subqueries included.
func EachExpr[T Expr](root Node, visit func(T)) {
	var exprs []Expr
	WalkAll(root, func(node Node) bool {
		exprs = AppendExprs(exprs[:0], node)
		for _, e := range exprs {
			Inspect(e, func(e Expr) bool {
				if match, ok := e.(T); ok {
					visit(match)
				}
				return true
			})
		}
		return true
	})
}

// walkUp is walk towards the inputs of a plan, where it need remember only the Shared operators.
func walkUp(root Node, visit func(node Node, next []Node) []Node) {
	var seen visited[*Step]
	for stack := append(make([]Node, 0, 8), root); len(stack) > 0; {
		top := len(stack) - 1
		node := stack[top]
		if stack = stack[:top]; !node.At().Shared || seen.add(node.At()) {
			stack = visit(node, stack)
			slices.Reverse(stack[top:])
		}
	}
}

// walk visits once, depth first, all that can be reached from the roots. visit
// appends to next what comes after a value.
func walk[T comparable](roots []T, visit func(value T, next []T) []T) {
	if len(roots) == 0 {
		return
	}
	var seen visited[T]
	stack := append(make([]T, 0, len(roots)+4), roots...)
	slices.Reverse(stack)
	for len(stack) > 0 {
		top := len(stack) - 1
		value := stack[top]
		if stack = stack[:top]; seen.add(value) {
			stack = visit(value, stack)
			slices.Reverse(stack[top:])
		}
	}
}

// visited is a set that needs no map while it is small, as most are.
type visited[T comparable] struct {
	first [16]T
	count int
	rest  map[T]bool
}

// add reports whether the value is new.
func (s *visited[T]) add(value T) bool {
	switch {
	case slices.Contains(s.first[:s.count], value) || s.rest[value]:
		return false
	case s.count < len(s.first):
		s.first[s.count] = value
		s.count++
	case s.rest == nil:
		s.rest = map[T]bool{value: true}
	default:
		s.rest[value] = true
	}
	return true
}
