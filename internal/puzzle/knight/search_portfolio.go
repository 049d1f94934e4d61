package knight

import "knightpath/internal/puzzle/board"

// Algorithm portfolio: the relaxed search and branch and bound run interleaved, and each resumes where it was
// suspended. The relaxed search has an initial work budget F, which is sufficient for a typical board, and then
// 1/branchBoundRatio of the work of branch and bound. An algorithm stops when it reaches its memory limit.
//
// Both solve relaxations, so both can be slow where the knight is confined to a small region. With at
// most maxExactPieces capturable pieces, a third algorithm starts once branch and bound has also spent
// F, and does exactRatio times its work from then on. This exact search tracks every piece, so it
// visits only legal states. It uses iterative deepening: depthLimit increases until a path is found.
//
// Let R, B and E be the work that each needs, given the lower bounds that the others prove. Apart from the step in
// progress, a board costs at most F + min(9R, 1.125B) or, with the exact search, F + min(25R, 3.125B, 1.5625E+1.125F).
const (
	initialBudget    = 3400 // per bitboard word: about 0.1 ms at 50x50
	branchBoundRatio = 8
	exactRatio       = 2
	maxExactPieces   = 13    // capturable pieces, as in the statement
	depthStepWork    = 65536 // the work that adds 2 to the depthLimit step, so that long iterations are few

	// maxSharedBytes limits the memory of the layers while branch and bound is running.
	maxSharedBytes = 64 << 20
)

// The unit of work is one word of a BFS level, which takes about a nanosecond.
const (
	levelWork = 32 // per BFS level, in addition to its words
	entryWork = 32 // per layerEntry
	edgeWork  = 8  // per visit to an edge of a subproblem

	reportInterval = 1 << 20 // the work between two calls of onProgress
)

type progress struct {
	lowerBound   int   // no path is shorter
	work         int   // of all algorithms; it depends only on the board
	reportedWork int   // the work at the latest report
	err          error // from onProgress; once it is set, the search unwinds and its results are invalid
}

func (s *solver) addWork(work int) {
	s.work += work
	if s.work-s.reportedWork >= reportInterval && s.onProgress != nil && s.err == nil {
		s.reportedWork = s.work
		s.err = s.onProgress(board.Progress{LowerBound: s.lowerBound, MemoryBytes: s.countBytes()})
	}
}

// countBytes counts only the memory of the layers and of edgeStack, the only allocations that grow with the search.
func (s *solver) countBytes() int {
	return s.layers.countBytes() + len(s.branchAndBound.edgeStack)*edgeBytes
}

// runPortfolio returns the shortest distance, or unreachable if that exceeds upperBound. It sets
// s.path if withPath is true. The king must be reachable.
func (s *solver) runPortfolio(upperBound int, withPath bool) int {
	if s.lowerBound > upperBound {
		return unreachable
	}
	s.upperBound = upperBound
	s.searchWork = 0
	// The exact search starts in the state that follows a failed iteration with depthLimit 0.
	exactSearch := &s.suspendedSearch
	*exactSearch = layeredSearch{baseSafeSquares: exactSearch.baseSafeSquares, layers: exactSearch.layers}
	exactSearch.bestDistance = unreachable
	s.startSearch(s.capturableSet, 0)
	isFinished := s.runLayeredSearches() || s.runBranchAndBound(withPath)
	for !isFinished && s.err == nil {
		isFinished = s.stepSearch()
	}
	return s.bestDistance
}

// runLayeredSearches runs the relaxed and the exact search up to their budgets, and reports whether one finished.
func (s *solver) runLayeredSearches() (isFinished bool) {
	initialWork := initialBudget * len(s.boardMask)
	branchBoundWork := s.work - s.searchWork - s.suspendedSearch.searchWork
	budgets := [...]int{initialWork + branchBoundWork/branchBoundRatio, exactRatio * (branchBoundWork - initialWork)}
	for _, budget := range budgets {
		for !isFinished && s.searchWork < budget && s.layers.countBytes() < maxSharedBytes && s.err == nil {
			workBefore := s.work
			isFinished = s.stepSearch()
			s.searchWork += s.work - workBefore
		}
		if isFinished || s.capturableSet.popCount() > maxExactPieces {
			break
		}
		s.layeredSearch, s.suspendedSearch = s.suspendedSearch, s.layeredSearch
	}
	return isFinished
}

// stepSearch searches one layer or, at the end of an iteration, starts the next: with a larger depthLimit,
// or tracking the pieces that attack its path. It reports whether s.bestDistance is the answer.
func (s *solver) stepSearch() (isFinished bool) {
	switch {
	case s.lowerBound > s.upperBound:
		s.bestDistance = unreachable
		return true
	case min(s.bestDistance, s.depthLimit) > s.lowerBound && s.nextLayerIndex < len(s.layers.list):
		s.searchNextLayer(s.upperBound)
		return false
	case s.bestDistance == unreachable && s.depthLimit != unreachable: // the exact search
		s.lowerBound = max(s.lowerBound, s.depthLimit)
		s.startSearch(0, s.capturableSet)
		s.depthLimit = s.lowerBound + 2*(1+s.searchWork/depthStepWork) // an even step keeps the parity
		return false
	case s.bestDistance == unreachable:
		return true
	}
	s.reconstructPath(s.trackedSet)
	pathAttackers, _ := s.replayPath()
	if pathAttackers == 0 {
		return true
	}
	s.lowerBound = max(s.lowerBound, s.bestDistance)
	trackedSet := s.trackedSet | s.addDefenders(pathAttackers)
	s.startSearch(s.capturableSet&^trackedSet, trackedSet)
	return false
}

// addDefenders returns pieces and their transitive defenders, which must be captured first.
func (s *solver) addDefenders(pieces pieceSet) pieceSet {
	for pendingSet := pieces; pendingSet != 0; {
		defenders := s.findAttackers(s.pieces[pendingSet.findLowestBit()].address, s.capturableSet&^pieces)
		pieces |= defenders
		pendingSet = pendingSet.clearLowestBit() | defenders
	}
	return pieces
}
