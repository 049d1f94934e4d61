package knight

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/reference"
	"knightpath/internal/testutil"
	"knightpath/internal/text"
)

// tryLoadSolvableBoard loads b, and reports whether it has a path.
func tryLoadSolvableBoard(s *solver, b *board.Board) bool {
	if isStartAttacked(b) {
		return false
	}
	s.loadBoard(b)
	distance, _ := s.floodFill()
	return distance != unreachable
}

// runBranchAndBoundOnly disables the layered searches by setting searchWork above any budget.
func (s *solver) runBranchAndBoundOnly(upperBound int) (distance int, isFinished bool) {
	s.progress = progress{lowerBound: s.estimateDistance(startIndex)}
	s.upperBound = upperBound
	s.searchWork = 1 << 30
	isFinished = s.runBranchAndBound(true)
	return s.bestDistance, isFinished
}

// runAllLayers searches a loaded board with every piece tracked.
func (s *solver) runAllLayers(upperBound int) int {
	s.startSearch(0, s.capturableSet)
	for s.nextLayerIndex < len(s.layers.list) {
		s.searchNextLayer(upperBound)
	}
	return s.bestDistance
}

// runExactSearchOnly searches a loaded board with the exact search alone.
func (s *solver) runExactSearchOnly(upperBound int) int {
	s.progress = progress{lowerBound: s.estimateDistance(startIndex)}
	s.upperBound = upperBound
	s.layeredSearch = layeredSearch{bestDistance: unreachable}
	for !s.stepSearch() {
		s.searchWork = s.work
	}
	return s.bestDistance
}

// checkPath verifies that s.path is legal and has length distance, and returns its capture count.
func checkPath(t *testing.T, s *solver, distance int) (captureCount int) {
	t.Helper()
	result := board.Result{Found: true, Cost: distance}
	s.explainPath(board.WithPath, &result)
	var output text.Output
	printJSON(&output, s.board, &result)
	grid := reference.NewGrid(s.board)
	if _, err := testutil.VerifyPath(grid, output.Buffer); err != nil {
		t.Fatalf("%v%v%s", err, grid, output.Buffer)
	}
	return len(result.CaptureSteps)
}

// checkExactSearch checks that the exact search finds a path of the expected length on a loaded
// board, and no shorter one.
func checkExactSearch(t *testing.T, s *solver, expected int) {
	t.Helper()
	input := format.Encode(Puzzle, []board.Board{*s.board})
	if actual := s.runExactSearchOnly(unreachable - 1); actual != expected {
		t.Fatalf("exact search: distance %d, expected %d\n%s", actual, expected, input)
	}
	checkPath(t, s, expected)
	if shorterDistance := s.runExactSearchOnly(expected - 2); shorterDistance != unreachable {
		t.Fatalf("exact search: distance %d with upperBound %d, expected no path\n%s",
			shorterDistance, expected-2, input)
	}
}

// checkBranchAndBound solves a loaded board with branch and bound alone, which the portfolio
// seldom runs on boards small enough to verify. It returns the distance and the capture count.
func checkBranchAndBound(t *testing.T, s *solver) (distance, captureCount int) {
	t.Helper()
	grid := reference.NewGrid(s.board)
	distance, isFinished := s.runBranchAndBoundOnly(unreachable - 1)
	if !isFinished || distance == unreachable {
		t.Fatalf("branch and bound: distance %d, isFinished %t; expected a path%v", distance, isFinished, grid)
	}
	captureCount = checkPath(t, s, distance)
	if shorterDistance, _ := s.runBranchAndBoundOnly(distance - 2); shorterDistance != unreachable {
		t.Fatalf("branch and bound: distance %d with upperBound %d, expected no path%v",
			shorterDistance, distance-2, grid)
	}
	return distance, captureCount
}

// runHillClimb moves pieces at random, and keeps each move that does not lower evaluateFitness.
func runHillClimb(rng *rand.Rand, b *board.Board, iterationCount int, evaluateFitness func() int) {
	bestFitness := evaluateFitness()
	for iterationCount > 0 {
		from := &b.Cells[rng.IntN(len(b.Cells))]
		to := &b.Cells[rng.IntN(len(b.Cells))]
		if *from == empty {
			continue
		}
		iterationCount--
		*from, *to = *to, *from
		if fitness := evaluateFitness(); fitness >= bestFitness {
			bestFitness = fitness
		} else {
			*from, *to = *to, *from
		}
	}
}

func TestBranchAndBoundAndExactSearchMatchReference(t *testing.T) {
	t.Parallel()
	var (
		rng              = rand.New(rand.NewPCG(20, 20))
		s                solver
		manyCaptureCount int // paths with at least 4 captures
		alphabets        = []string{"PPPPBC", "PBC", "PPPPPPBBCKQ"}
	)
	for i := range testutil.ScaleIterations(240) {
		side := 5 + rng.IntN(5)
		b := Puzzle.NewBoard(side, side)
		pieces := testutil.GenerateRandomChars(rng, alphabets[i%len(alphabets)], side)
		testutil.PlaceRandomly(rng, &b, "OX"+pieces, reference.Point{}, side)
		runHillClimb(rng, &b, 80, func() int {
			if !tryLoadSolvableBoard(&s, &b) {
				return 0
			}
			actual, captureCount := checkBranchAndBound(t, &s)
			grid := reference.NewGrid(&b)
			if expected, _ := reference.SolveKnight(grid); actual != expected {
				t.Fatalf("distance %d, expected %d%v", actual, expected, grid)
			}
			checkExactSearch(t, &s, actual)
			if captureCount >= 4 {
				manyCaptureCount++
			}
			return actual
		})
	}
	if minCount := testutil.ScaleIterations(300); manyCaptureCount < minCount {
		t.Errorf("%d paths have 4 or more captures, expected at least %d", manyCaptureCount, minCount)
	}
}

// These boards are too large for the reference solver, but not for a layered BFS that tracks every piece.
func TestBranchAndBoundAndExactSearchMatchLayeredBFS(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	var (
		rng              = rand.New(rand.NewPCG(21, 21))
		s                solver
		manyCaptureCount int // paths with at least 8 captures
	)
	for i := range 24 {
		side := []int{12, 16, 24, 64}[i%4]
		b := Puzzle.NewBoard(side, side)
		testutil.PlaceRandomly(rng, &b, "OX"+testutil.GenerateRandomChars(rng, "PPPBBCC", 16), reference.Point{}, side)
		runHillClimb(rng, &b, 150, func() int {
			if !tryLoadSolvableBoard(&s, &b) {
				return 0
			}
			actual, captureCount := checkBranchAndBound(t, &s)
			if expected := s.runAllLayers(actual); actual != expected {
				t.Fatalf("distance %d, expected %d%v", actual, expected, reference.NewGrid(&b))
			}
			checkExactSearch(t, &s, actual)
			if captureCount >= 8 {
				manyCaptureCount++
			}
			return actual
		})
	}
	if manyCaptureCount < 50 {
		t.Errorf("%d paths have 8 or more captures, expected at least 50", manyCaptureCount)
	}
}

// The last board exceeds maxEdgeCount, so the relaxed search finishes alone.
func TestManyPieceBoardsMatchExpectedOutput(t *testing.T) {
	testutil.SkipIfShort(t)
	c := newChecker(t)
	answers, err := os.ReadFile("../../../testdata/hard/knight-crowded.out")
	if err != nil {
		t.Fatal(err)
	}
	expected := strings.Fields(string(answers))
	for i, b := range loadBoards(t, "hard/knight-crowded.in") {
		if actual := fmt.Sprint(c.CheckAnswer(&b)); actual != expected[i] {
			t.Errorf("case %d: answer %s, expected %s", i+1, actual, expected[i])
		}
	}
}
