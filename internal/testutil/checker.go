// Package testutil is for tests only. It compares the solvers with the reference solvers, verifies paths, and
// simulates users' programs.
package testutil

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/reference"
	"knightpath/internal/text"
)

// A Checker verifies a solver's results. It reuses one solver for all boards, to expose stale state.
type Checker struct {
	Result board.Result // of the latest board, solved with board.WithThreats
	t      testing.TB
	solver board.Solver
}

// NewChecker returns a Checker for p's solver.
func NewChecker(t testing.TB, p *board.Puzzle) *Checker {
	return &Checker{t: t, solver: p.NewSolver(nil)}
}

// CheckAnswer solves b with board.AnswerOnly and with board.WithThreats, verifies the path, and returns the answer.
// It fails the test if the two results differ.
func (c *Checker) CheckAnswer(b *board.Board) int {
	c.t.Helper()
	c.solver.Solve(b, board.AnswerOnly, &c.Result)
	answerOnlyResult := c.Result
	c.solver.Solve(b, board.WithThreats, &c.Result)
	line := c.FormatResult(b.Puzzle.JSON, b)
	answer, err := VerifyPath(reference.NewGrid(b), line)
	if err != nil || answerOnlyResult.Found != c.Result.Found || answerOnlyResult.Cost != c.Result.Cost {
		c.t.Fatalf("path error: %v; cost is %d with AnswerOnly and %d with WithThreats%v%s",
			err, answerOnlyResult.Cost, c.Result.Cost, reference.NewGrid(b), line)
	}
	return answer
}

// FormatResult returns the output of printer for the latest result, which must be for b.
func (c *Checker) FormatResult(printer board.Printer, b *board.Board) []byte {
	var buffer bytes.Buffer
	out := text.Output{Writer: &buffer}
	printer(&out, b, &c.Result)
	out.Flush()
	return buffer.Bytes()
}

// CheckAgainstReference calls CheckAnswer, and compares the answer and the cell flags with the reference solver.
func (c *Checker) CheckAgainstReference(b *board.Board) int {
	c.t.Helper()
	g := reference.NewGrid(b)
	actual := c.CheckAnswer(b)
	expected, isReached := solveWithReference(b.Puzzle.Game, g)
	if actual != expected {
		c.t.Fatalf("answer is %d, expected %d%v", actual, expected, g)
	}
	game := reference.NewGame(g)
	var captured uint64
	for _, moveIndex := range c.Result.CaptureSteps {
		square := c.Result.Path[moveIndex]
		captured |= game.GetPieceBit(reference.Point{Row: int(square.Row), Col: int(square.Col)})
	}
	for index, flags := range c.Result.Flags {
		p := reference.Point{Row: index / b.Cols, Col: index % b.Cols}
		isCorrect := g.At(p) == 'X' || game.IsAttacked(p, 0) == (flags&board.Attacked != 0)
		if expected == reference.NoPath {
			isCorrect = isReached[p] == (flags&board.Reached != 0) && !(isReached[p] && flags&board.Blocker != 0)
		}
		if expected != reference.NoPath && g.At(p) != 'X' {
			isFreed := game.IsAttacked(p, 0) && !game.IsAttacked(p, captured)
			isCorrect = isCorrect && isFreed == (flags&board.Freed != 0)
		}
		if !isCorrect {
			c.t.Fatalf("flags %b at %v differ from those of the reference solver%v", flags, p, g)
		}
	}
	return actual
}

// solveWithReference returns the expected answer, and the points that the reference solver reached.
func solveWithReference(game string, g reference.Grid) (answer int, isReached map[reference.Point]bool) {
	if game == "knight" {
		return reference.SolveKnight(g)
	}
	return reference.SolveRescue(g)
}

// PlaceRandomly puts each of chars on a random blank cell of the windowSize x windowSize window at origin, which
// wraps around the edges of b.
func PlaceRandomly(rng *rand.Rand, b *board.Board, chars string, origin reference.Point, windowSize int) {
	for i := 0; i < len(chars); {
		row := (origin.Row + rng.IntN(windowSize)) % b.Rows
		col := (origin.Col + rng.IntN(windowSize)) % b.Cols
		if b.Row(row)[col] == b.Puzzle.Blank {
			b.Row(row)[col] = chars[i]
			i++
		}
	}
}

// GenerateRandomChars returns count chars, each drawn uniformly from alphabet.
func GenerateRandomChars(rng *rand.Rand, alphabet string, count int) string {
	chars := make([]byte, count)
	for i := range chars {
		chars[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(chars)
}
