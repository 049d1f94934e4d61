package rescue

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/reference"
)

// carveCorridor carves a random walk of at least length steps from cell, and returns the index of its last cell.
// The walk may intersect itself, so it produces branches, cycles and every kind of crossing at tile corners.
func carveCorridor(rng *rand.Rand, b *board.Board, cell, length int, terrain string) int {
	row, col := b.Locate(cell)
	for length > 0 {
		delta := []point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}[rng.IntN(4)]
		for runLength := 1 + rng.IntN(12); runLength > 0 && b.Contains(row+delta.row, col+delta.col); runLength-- {
			row += delta.row
			col += delta.col
			b.Row(row)[col] = terrain[rng.IntN(len(terrain))]
			length--
		}
	}
	return b.Index(row, col)
}

func TestCorridorsMatchReference(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(8, 8))
	terrains := []string{"@", "x", "@x", "@@@@x"}
	solvableCount := 0
	const gridCount = 4000
	for range gridCount {
		b := Puzzle.NewBoard(2+rng.IntN(40), 2+rng.IntN(40))
		b.Cells = bytes.Repeat([]byte{wall}, len(b.Cells))
		terrain := terrains[rng.IntN(len(terrains))]
		// Two corridors, which may be disconnected.
		start := carveCorridor(rng, &b, rng.IntN(len(b.Cells)), 1+rng.IntN(150), terrain)
		goal := carveCorridor(rng, &b, rng.IntN(len(b.Cells)), 1+rng.IntN(150), terrain)
		if start == goal {
			continue
		}
		b.Cells[start] = rescuer
		b.Cells[goal] = princess
		if c.CheckAgainstReference(&b) != reference.NoPath {
			solvableCount++
		}
	}
	if solvableCount < gridCount/4 || solvableCount > gridCount-gridCount/10 {
		t.Errorf("%d of %d grids have a path, expected 25%% to 90%%", solvableCount, gridCount)
	}
}
