package knight

import (
	"slices"
	"testing"

	"knightpath/internal/puzzle/board"
)

// measureWork returns the work of runSearch on b.
func measureWork(b *board.Board, runSearch func(s *solver)) int {
	var s solver
	s.loadBoard(b)
	s.lowerBound = s.estimateDistance(startIndex)
	s.upperBound = unreachable - 1
	runSearch(&s)
	return s.work
}

// A costBound limits the portfolio's work to factor times that of one algorithm, plus initialBudgetCount budgets.
type costBound struct{ factor, initialBudgetCount float64 }

// checkCostBound checks the bounds that search_portfolio.go states for one algorithm, up to and above maxExactPieces.
func checkCostBound(t *testing.T, boards []board.Board, fewPiecesBound, manyPiecesBound costBound,
	runAlgorithm func(s *solver)) {
	for _, b := range boards {
		var s solver
		s.loadBoard(&b)
		bound := fewPiecesBound
		if s.capturableSet.popCount() > maxExactPieces {
			bound = manyPiecesBound
		}
		algorithmWork := measureWork(&b, runAlgorithm)
		portfolioWork := measureWork(&b, func(s *solver) { s.runPortfolio(s.upperBound, false) })
		initialWork := initialBudget * len(s.boardMask)
		maxWork := bound.factor*float64(algorithmWork) + bound.initialBudgetCount*float64(initialWork)
		const tolerance = 1.1 // for the step in progress, and for lower bounds proved in another order
		if float64(portfolioWork) > tolerance*maxWork {
			t.Errorf("%s, case %d: portfolio work %d exceeds the bound %.0f for algorithm work %d",
				b.File, b.Case, portfolioWork, maxWork, algorithmWork)
		}
	}
}

func TestPortfolioWorkIsBoundedByRelaxedSearch(t *testing.T) {
	t.Parallel()
	boards := slices.Concat(loadBoards(t, "hard/knight-unplannable.in"), loadBoards(t, "hard/knight-pockets.in"))
	checkCostBound(t, boards, costBound{25, 1}, costBound{9, 1}, func(s *solver) {
		s.startSearch(s.capturableSet, 0)
		for !s.stepSearch() {
		}
	})
}

func TestPortfolioWorkIsBoundedByBranchAndBound(t *testing.T) {
	t.Parallel()
	boards := slices.Concat(loadBoards(t, "hard/knight-worst.in"), loadBoards(t, "hard/knight-crowded.in")[:2])
	checkCostBound(t, boards, costBound{3.125, 1}, costBound{1.125, 1}, func(s *solver) {
		s.runBranchAndBoundOnly(s.upperBound)
	})
}

// With a confined knight, the relaxed search and branch and bound both exceed maxWork by a large factor.
func TestPortfolioWorkIsBoundedOnConfinedKnight(t *testing.T) {
	c := newChecker(t)
	boards := loadBoards(t, "hard/knight-pockets.in")
	for i, maxWork := range []int{200_000, 700_000, 1_500_000, 700_000} {
		b := &boards[i]
		c.CheckAnswer(b)
		if work := measureWork(b, func(s *solver) { s.runPortfolio(s.upperBound, false) }); work > maxWork {
			t.Errorf("case %d: work %d, expected at most %d", b.Case, work, maxWork)
		}
	}
}

// The algorithm that finishes first selects among equally short paths, which must not depend on the core count.
func TestWorkIsIndependentOfSolverReuse(t *testing.T) {
	t.Parallel()
	var reusedSolver solver
	for _, b := range slices.Concat(loadBoards(t, "hard/knight-pockets.in"), loadBoards(t, "hard/knight-worst.in")) {
		var newSolver solver
		newSolver.Solve(&b, board.WithPath, new(board.Result))
		reusedSolver.Solve(&b, board.WithPath, new(board.Result))
		if reusedSolver.work != newSolver.work {
			t.Errorf("case %d: work %d with a reused solver, expected %d", b.Case, reusedSolver.work, newSolver.work)
		}
	}
}
