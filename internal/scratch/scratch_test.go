package scratch

import (
	"slices"
	"testing"
)

func TestResizeReusesCapacity(t *testing.T) {
	originalSlice := []int{1, 2, 3}
	if resizedSlice := Resize(originalSlice[:1], 3); &resizedSlice[0] != &originalSlice[0] {
		t.Error("Resize allocated although n <= cap(s)")
	}
	for _, n := range []int{2, 9} {
		if actual := ResizeZeroed(originalSlice, n); !slices.Equal(actual, make([]int, n)) {
			t.Errorf("actual %v, expected %d zeros", actual, n)
		}
	}
}
