package knight

import (
	"math/rand/v2"
	"os"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/reference"
	"knightpath/internal/testutil"
)

func newChecker(t *testing.T) *testutil.Checker {
	t.Parallel()
	return testutil.NewChecker(t, Puzzle)
}

// loadBoards returns the boards of a file in testdata.
func loadBoards(t testing.TB, name string) []board.Board {
	t.Helper()
	options := format.Options{Puzzles: []*board.Puzzle{Puzzle, rescue.Puzzle}}
	file, err := os.Open("../../../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	boards, err := format.Collect(format.NewReader(options, name, file))
	if err != nil {
		t.Fatal(err)
	}
	return boards
}

func TestAllThreePieceBoardsMatchReference(t *testing.T) {
	c := newChecker(t)
	for side := 2; side <= 4; side++ {
		cellCount := side * side
		for placement := range cellCount * cellCount * cellCount {
			start := placement % cellCount
			goal := placement / cellCount % cellCount
			if start == goal {
				continue
			}
			for _, char := range []byte("CKBQP") {
				b := Puzzle.NewBoard(side, side)
				b.Cells[placement/cellCount/cellCount] = char
				b.Cells[start] = whiteKnight
				b.Cells[goal] = king
				c.CheckAgainstReference(&b)
			}
		}
	}
}

func TestRandomBoardsMatchReference(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(1, 1))
	for range testutil.ScaleIterations(6000) {
		side := 4 + rng.IntN(8)
		b := Puzzle.NewBoard(side, side)
		pieces := testutil.GenerateRandomChars(rng, "PPPPPPBBCKQ", rng.IntN(min(side+2, 10)))
		testutil.PlaceRandomly(rng, &b, "OX"+pieces, reference.Point{}, side)
		c.CheckAgainstReference(&b)
	}
}

// Wide boards are split into strips at every 60th column, so the pieces are placed near those boundaries.
func TestStripBoundariesMatchReference(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(2, 2))
	for _, side := range []int{55, 59, 60, 61, 62, 63, 64, 65, 119, 120, 121, 122, 181, 200} {
		for i := range testutil.ScaleIterations(1000) / side {
			b := Puzzle.NewBoard(side, side)
			boundary := reference.Point{Row: rng.IntN(side), Col: (1+rng.IntN(max(side/60, 1)))*60 - 4}
			testutil.PlaceRandomly(rng, &b, "X"+testutil.GenerateRandomChars(rng, "PPBCKQ", 3), boundary, 8)
			testutil.PlaceRandomly(rng, &b, "O", boundary, []int{side, 10, 20}[i%3])
			c.CheckAgainstReference(&b)
		}
	}
}

// Boards that need many captures have many layers. Moving one piece of a long-path board gives more of them.
func TestManyCaptureBoardsMatchReference(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(12, 12))
	for _, originalBoard := range loadBoards(t, "rules/knight-long-routes.in") {
		for range testutil.ScaleIterations(80) {
			b := originalBoard.Clone()
			movedPiece := testutil.GenerateRandomChars(rng, "OPPBCK", 1)
			if index := b.Find(movedPiece[0], 0); index >= 0 {
				b.Cells[index] = empty
			}
			testutil.PlaceRandomly(rng, &b, movedPiece, reference.Point{}, b.Rows)
			c.CheckAgainstReference(&b)
		}
	}
}

func TestAnswersAreValidAtMaxPieceCount(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		side := 20 + rng.IntN(181)
		b := Puzzle.NewBoard(side, side)
		pieces := testutil.GenerateRandomChars(rng, "PPPPPPPPPPPPKKBC", maxPieces-1)
		testutil.PlaceRandomly(rng, &b, "OX"+pieces, reference.Point{}, side)
		c.CheckAnswer(&b)
	}
}

// Generated boards target the hard cases, which random boards seldom cover.
func TestAnswersAreValidOnGeneratedBoards(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(5, 5))
	kinds := Puzzle.Generator.Kinds
	for i := range testutil.ScaleIterations(700) {
		side := 2 + i%7
		checkBoard := c.CheckAgainstReference
		if i >= 600 { // too large for the reference solver
			side = 5 + rng.IntN(46)
			checkBoard = c.CheckAnswer
		}
		b := Puzzle.NewBoard(side, side)
		kinds[i%len(kinds)].Fill(rng, &b, statementPieces)
		checkBoard(&b)
	}
}
