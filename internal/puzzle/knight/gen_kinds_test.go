package knight

import (
	"math/rand/v2"
	"slices"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/reference"
)

func TestKindsMeetObjectives(t *testing.T) {
	c := newChecker(t)
	isAttacked := func(b *board.Board, char string) bool {
		grid := reference.NewGrid(b)
		return reference.NewGame(grid).IsAttacked(grid.FindPoints(char)[0], 0)
	}
	isSolvable := func(b *board.Board) bool { return c.CheckAnswer(b) != reference.NoPath }
	predicates := map[string]func(b *board.Board) bool{
		"random":  func(b *board.Board) bool { return b.Count(empty) < len(b.Cells)-2 },
		"far":     func(b *board.Board) bool { return c.CheckAnswer(b) >= 6 },
		"safe":    func(b *board.Board) bool { return !isAttacked(b, "O") },
		"sealed":  func(b *board.Board) bool { return !isAttacked(b, "O") && !isSolvable(b) },
		"guarded": func(b *board.Board) bool { return isAttacked(b, "X") && isSolvable(b) },
		"long":    func(b *board.Board) bool { return c.CheckAnswer(b) >= 15 },
		"capture": func(b *board.Board) bool { return isSolvable(b) && len(c.Result.CaptureSteps) > 0 },
		"revisit": func(b *board.Board) bool {
			distance := c.CheckAnswer(b)
			visitedPoints := make(map[board.Point]bool)
			for _, point := range c.Result.Path {
				visitedPoints[point] = true
			}
			return len(visitedPoints) <= distance
		},
		"blocked": func(b *board.Board) bool {
			game := reference.NewGame(reference.NewGrid(b))
			var unblockedSquares []reference.Point // the squares that the sliders would attack with no blockers
			for _, from := range game.FindPoints("QCB") {
				unblockedSquares = append(unblockedSquares, game.ListAttacks(from, 1<<64-1)...)
			}
			return isSolvable(b) && slices.ContainsFunc(c.Result.Path[:c.Result.Cost], func(point board.Point) bool {
				p := reference.Point{Row: int(point.Row), Col: int(point.Col)}
				return game.IsAttacked(p, 0) || slices.Contains(unblockedSquares, p)
			})
		},
	}
	rng := rand.New(rand.NewPCG(9, 0))
	for _, kind := range Puzzle.Generator.Kinds {
		matchCount := 0
		for range 40 {
			b := Puzzle.NewBoard(12, 12)
			kind.Fill(rng, &b, statementPieces)
			if predicates[kind.Name](&b) {
				matchCount++
			}
		}
		if matchCount < 38 {
			t.Errorf("kind %s: %d of 40 boards meet the objective, expected at least 38", kind.Name, matchCount)
		}
	}
}
