package slab_test

import (
	"slices"
	"testing"

	"github.com/il-review/il-review/internal/base/slab"
)

func TestListsDoNotOverlap(t *testing.T) {
	for _, expected := range []int{0, 5, 1000} {
		var s slab.Of[int]
		s.Expect(expected)
		first, second := s.Room(2), s.List(7, 8)
		if first = append(first, 1, 2, 3); !slices.Equal(first, []int{1, 2, 3}) || !slices.Equal(second, []int{7, 8}) {
			t.Errorf("expecting %d: got %v and %v", expected, first, second)
		}
	}
}

func TestReusedValuesAreZeroAndDistinct(t *testing.T) {
	var s slab.Reused[int]
	for _, count := range []int{40, 3, 16, 70} {
		for i := range count {
			value := s.New()
			if *value != 0 {
				t.Fatalf("value %d of %d is %d", i, count, *value)
			}
			*value = 1
		}
		s.Reset()
	}
}
