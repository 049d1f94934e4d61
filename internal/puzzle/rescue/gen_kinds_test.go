package rescue

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/reference"
)

func TestGeneratedGridsSatisfyKindPredicates(t *testing.T) {
	c := newChecker(t)
	isSolvable := func(b *board.Board) bool { return c.CheckAnswer(b) != reference.NoPath }
	predicates := map[string]func(b *board.Board) bool{
		"far":    isSolvable,
		"maze":   isSolvable,
		"random": func(b *board.Board) bool { return b.Count(road) > 0 && b.Count(road) < len(b.Cells)-2 },
		"walled": func(b *board.Board) bool { return !isSolvable(b) },
		"snake":  func(b *board.Board) bool { return c.CheckAnswer(b) >= 60 },
		"line":   func(b *board.Board) bool { return min(b.Rows, b.Cols) == 1 },
		"guards": func(b *board.Board) bool { return b.Count(guard) > 100 },
		"detour": func(b *board.Board) bool {
			unguardedBoard := *b
			unguardedBoard.Cells = bytes.ReplaceAll(b.Cells, []byte{guard}, []byte{road})
			minStepCount := c.CheckAnswer(&unguardedBoard)
			c.CheckAnswer(b)
			return minStepCount < len(c.Result.Path)-1
		},
	}
	rng := rand.New(rand.NewPCG(9, 0))
	for _, kind := range Puzzle.Generator.Kinds {
		matchCount := 0
		for range 40 {
			b := Puzzle.NewBoard(12, 12)
			kind.Fill(rng, &b, "")
			if predicates[kind.Name](&b) {
				matchCount++
			}
		}
		if matchCount < 38 {
			t.Errorf("%s: %d of 40 grids have the kind's property, expected at least 38", kind.Name, matchCount)
		}
	}
}
