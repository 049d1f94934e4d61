package rescue

import (
	"math/rand/v2"
	"testing"
)

// One solver loads all the grids, so the test also detects stale chars in its padding.
func TestLoadBoardClassifiesEveryChar(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	var s solver
	for range 500 {
		b := generateRandomGrid(rng, 2+rng.IntN(18), 2+rng.IntN(18), "@.#xr")
		s.loadBoard(&b, false)
		expected := make([]tile, len(s.tiles))
		for cell, char := range b.Cells {
			row, col := b.Locate(cell)
			index, bit := s.locateBit(point{row, col})
			tile := &expected[index]
			if char != wall {
				tile.unvisitedCells |= bit
			}
			if char != wall && char != guard {
				tile.unguardedCells |= bit
			}
			switch char {
			case rescuer:
				tile.frontier |= bit
			case princess:
				tile.oppositeFrontier |= bit
			}
		}
		for index, actual := range s.tiles {
			actual.unguardedCells &= actual.unvisitedCells // the other bits are never read
			if actual != expected[index] {
				t.Fatalf("tile %d of %dx%d %s: actual %x, expected %x",
					index, b.Rows, b.Cols, b.Cells, actual, expected[index])
			}
		}
	}
}
