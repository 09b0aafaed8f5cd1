// Package slab hands out small values from chunks, so that a tree of them costs few allocations.
package slab

// Of is a slab of one type. Give each tree its own: a chunk keeps all its values alive.
type Of[T any] struct {
	free           []T
	used, expected int
}

// Expect says that about n values will be taken, so that they come in fewer chunks.
func (s *Of[T]) Expect(n int) { s.expected = n }

// Take returns n zero values.
func (s *Of[T]) Take(n int) []T {
	if n > len(s.free) {
		s.free = make([]T, max(n, min(s.expected-s.used, 128), min(2+s.used/8, 32)))
	}
	s.used += n
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

// Room returns an empty list with room for n values.
func (s *Of[T]) Room(n int) []T { return s.Take(n)[:0] }

// Used counts the values that were taken.
func (s *Of[T]) Used() int { return s.used }

// Put returns a copy of a value.
func (s *Of[T]) Put(value T) *T {
	slot := &s.Take(1)[0]
	*slot = value
	return slot
}

// List returns a copy of some values.
func (s *Of[T]) List(values ...T) []T {
	list := s.Take(len(values))
	copy(list, values)
	return list
}

// Reused is a slab for values that all end together, after which their memory serves again.
type Reused[T any] struct {
	chunks []*[reusedChunk]T
	used   int
}

const reusedChunk = 16

// New returns a zero value, which lasts until Reset.
func (s *Reused[T]) New() *T {
	if s.used == len(s.chunks)*reusedChunk {
		s.chunks = append(s.chunks, new([reusedChunk]T))
	}
	s.used++
	return &s.chunks[(s.used-1)/reusedChunk][(s.used-1)%reusedChunk]
}

// Reset ends all values.
func (s *Reused[T]) Reset() {
	for i := 0; s.used > 0; i++ {
		n := min(s.used, reusedChunk)
		clear(s.chunks[i][:n])
		s.used -= n
	}
}
