package sql

import "github.com/il-review/il-review/internal/base/slab"

// stack gathers lists, which may nest, until their lengths are known.
type stack[T any] struct {
	pending []T
	done    slab.Of[T]
}

func (s *stack[T]) mark() int    { return len(s.pending) }
func (s *stack[T]) push(value T) { s.pending = append(s.pending, value) }

// since removes and returns what was pushed after a mark.
func (s *stack[T]) since(mark int) []T {
	if mark == len(s.pending) {
		return nil
	}
	list := s.done.List(s.pending[mark:]...)
	clear(s.pending[mark:])
	s.pending = s.pending[:mark]
	return list
}

// reused keeps only the scratch space.
func (s *stack[T]) reused() stack[T] { return stack[T]{pending: s.pending} }

// slabs holds the nodes that are common enough to be worth it.
type slabs struct {
	columns    slab.Of[Column]
	literals   slab.Of[Literal]
	binaries   slab.Of[Binary]
	calls      slab.Of[Call]
	casts      slab.Of[Cast]
	types      slab.Of[Type]
	items      slab.Of[Item]
	selects    slab.Of[Select]
	subqueries slab.Of[Query]
	tables     slab.Of[Table]
	joined     slab.Of[Join]
	joinLists  slab.Of[*Join]

	exprList stack[Expr]
	itemList stack[*Item]
	nameList stack[Name]
}

// expect makes room for the nodes of a text. The shares are low guesses, so that little is wasted.
func (s *slabs) expect(tokens int) {
	s.columns.Expect(tokens / 10)
	s.items.Expect(tokens / 16)
	s.literals.Expect(tokens / 40)
	s.binaries.Expect(tokens / 50)
	s.calls.Expect(tokens / 50)
	s.selects.Expect(tokens / 100)
	s.subqueries.Expect(tokens / 120)
	s.tables.Expect(tokens / 80)
	s.joined.Expect(tokens / 80)
	s.joinLists.Expect(tokens / 40)
	s.exprList.done.Expect(tokens / 24)
	s.itemList.done.Expect(tokens / 16)
}
