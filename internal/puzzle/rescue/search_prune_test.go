package rescue

import (
	"math/rand/v2"
	"strings"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/reference"
	"knightpath/internal/testutil"
)

// generateRandomGrid returns a grid of chars sampled from terrain, with the princess and up to three rescuers.
func generateRandomGrid(rng *rand.Rand, rows, cols int, terrain string) board.Board {
	b := Puzzle.NewBoard(rows, cols)
	testutil.PlaceRandomly(rng, &b, "arrr"[:2+rng.IntN(2)*rng.IntN(3)], reference.Point{}, rows*cols)
	for i, char := range b.Cells {
		if char == road {
			b.Cells[i] = terrain[rng.IntN(len(terrain))]
		}
	}
	return b
}

func transposeBoard(b *board.Board) board.Board {
	transposedBoard := Puzzle.NewBoard(b.Cols, b.Rows)
	for cell, char := range b.Cells {
		row, col := b.Locate(cell)
		transposedBoard.Row(col)[row] = char
	}
	return transposedBoard
}

// countTilesAfterPruning prunes b, and returns the number of tiles with an unvisited cell and pruneCells's result.
func countTilesAfterPruning(b *board.Board) (tileCount int, isPruned bool) {
	var s solver
	s.loadBoard(b, false)
	isPruned = s.pruneCells(b)
	for _, t := range s.tiles {
		tileCount += clampToOne(t.unvisitedCells)
	}
	return tileCount, isPruned
}

// The endpoints are on the first or last line of a strip, so any detour uses the line that pruning would remove.
func TestTruncateStripPreservesShortestPath(t *testing.T) {
	c := newChecker(t)
	for _, test := range []struct {
		line     string
		expected int
	}{
		{"r@@@a", 4},
		{"rx@xa", 6},
		{"rxxxa", 6}, // the third guard makes the detour faster
		{"r@#@a", 6},
	} {
		emptyRows := strings.Repeat("/@@@@@", minPruneLength)
		for _, layout := range []string{test.line + emptyRows, emptyRows[1:] + "/" + test.line} {
			tallBoard := Puzzle.ParseBoard(layout)
			for _, b := range []board.Board{tallBoard, transposeBoard(&tallBoard)} {
				actual := c.CheckAgainstReference(&b)
				if actual != test.expected {
					t.Errorf("%s in a %dx%d strip: answer = %d, expected %d",
						test.line, b.Rows, b.Cols, actual, test.expected)
				}
			}
		}
	}
}

// AnswerOnly searches a subrange of the line, and WithPath all of it. CheckAgainstReference checks both.
func TestSingleLineGridsMatchReference(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(9, 9))
	terrains := []string{"@.x", "@@@@@@@@@@@@@@@xxxxxxxxxxxxxxx#", "@@@@xxxxr"}
	for i := range 600 {
		row := generateRandomGrid(rng, 1, 4+rng.IntN(100), terrains[i%len(terrains)])
		column := transposeBoard(&row)
		c.CheckAgainstReference(&row)
		c.CheckAgainstReference(&column)
	}
}

func TestPrunedStripsMatchReference(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(6, 6))
	terrains := []string{"@x", "@xxx", "@@@@xxx#", "@@@@@@@@@@@@@@@@@@@x#"}
	gridCount := testutil.ScaleIterations(2000)
	prunedCount := 0
	for range gridCount {
		b := generateRandomGrid(rng, 1+rng.IntN(8), minPruneLength+rng.IntN(30), terrains[rng.IntN(len(terrains))])
		if rng.IntN(2) == 0 {
			b = transposeBoard(&b)
		}
		c.CheckAgainstReference(&b)
		_, isPruned := countTilesAfterPruning(&b)
		if isPruned {
			prunedCount++
		}
	}
	if prunedCount < gridCount/2 {
		t.Errorf("%d of %d strips were pruned, expected at least half", prunedCount, gridCount)
	}
}

func TestPrunedSparseGridsMatchReference(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(7, 7))
	const gridCount = 400
	prunedCount := 0
	for range gridCount {
		terrain := "x#" + strings.Repeat("@", 4+rng.IntN(16))
		b := generateRandomGrid(rng, 20+rng.IntN(40), 20+rng.IntN(40), terrain)
		c.CheckAgainstReference(&b)
		tileCount, isPruned := countTilesAfterPruning(&b)
		if isPruned && tileCount <= (b.Rows+b.Cols)/4 {
			prunedCount++
		}
	}
	if prunedCount < gridCount/5 {
		t.Errorf("%d of %d grids were pruned to a monotone path, expected at least a fifth", prunedCount, gridCount)
	}
}

// A monotone path from the nearest rescuer is guaranteed to be optimal only if it has no guards.
func TestPruningRejectsMonotonePathWithGuards(t *testing.T) {
	c := newChecker(t)
	b := Puzzle.NewBoard(9, 2*minPruneLength+2)
	for row := range b.Rows {
		copy(b.Row(row)[1:], "xx")
	}
	b.Row(0)[0] = rescuer
	b.Row(0)[minPruneLength] = princess
	b.Row(0)[b.Cols-1] = rescuer
	actual := c.CheckAgainstReference(&b)
	if actual != minPruneLength+1 {
		t.Errorf("answer = %d, expected %d", actual, minPruneLength+1)
	}
}
