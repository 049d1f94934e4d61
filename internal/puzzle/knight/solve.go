package knight

// The solver is a BFS over states (square, set of captured pieces). A naive BFS does up to 2^62
// times the work of one board, so each technique below reduces the number of sets visited. All rely on
// monotonicity: attack sets are fixed (see piece), so a capture can only add safe squares.
//
//  1. Flood fill. Moves are reversible, so the knight can capture every reachable piece, in any order.
//     Repeating a flood fill and removing those pieces decides exactly whether a path exists, with no sets.
//  2. Decremental state-space relaxation. Remove all capturable pieces except a tracked subset, and search
//     with captures of those alone (search.go). The result is a lower bound, so a path that is legal on the
//     real board is optimal. If it is illegal, track the pieces that attack it and search again.
//  3. That relaxed search tries every reachable tracked piece. Branch and bound (search_branch_bound.go)
//     considers a capture only if the piece is proved to lengthen a path. Either can be thousands of times
//     faster than the other, and which one is not predictable. So they run interleaved as an algorithm
//     portfolio, and the first to finish gives the answer (search_portfolio.go).

import "knightpath/internal/puzzle/board"

type solver struct {
	position
	progress
	layeredSearch
	onProgress     board.ProgressFunc // may be nil
	branchAndBound branchAndBound
	bfs            bfsState

	upperBound      int           // longer paths are pruned
	suspendedSearch layeredSearch // the inactive one of the relaxed and the exact search

	path         []square
	captureSteps []int32  // set by replayPath
	levels       []uint64 // scratch for runBackwardBFS: the frontier of each level
	safeSquares  bitboard // scratch for reconstructSegment and initFlags
	boundaryBFS  bfsState // scratch for findBoundaryAttackers
}

// unreachable is the distance to a square that has no path.
//
// Every path that is considered has at most maxPieces segments between captures, and no segment
// repeats a square. So it has fewer than maxPieces·maxSide² moves, which is under 2^22.
// unreachable is larger, and a sum of three still fits in an int32.
const unreachable = 1 << 29

// maxRetainedBytes limits the memory that the searches retain for the next board.
const maxRetainedBytes = 256 << 10

func (s *solver) Solve(b *board.Board, detail board.Detail, result *board.Result) error {
	result.Reset()
	withPath := detail >= board.WithPath
	if isStartAttacked(b) {
		if withPath {
			s.loadBoard(b)
			s.explainAttackedStart(detail, result)
		}
		return nil
	}
	s.loadBoard(b)
	distance, capturedSet := s.findShortestPath(withPath)
	if max(s.countBytes(), s.suspendedSearch.layers.countBytes()) > maxRetainedBytes {
		s.layers = layerTable{}
		s.suspendedSearch = layeredSearch{}
		s.branchAndBound = branchAndBound{}
	}
	if s.err != nil {
		return s.err
	}
	if distance != unreachable {
		result.Found = true
		result.Cost = distance
	}
	switch {
	case withPath && result.Found:
		s.explainPath(detail, result)
	case withPath:
		s.explainNoPath(capturedSet, detail, result)
	}
	return nil
}

// findShortestPath solves a position whose start is safe, and sets s.path if withPath is true.
// capturedSet is the set that floodFill removed; it is 0 if a path exists without captures.
func (s *solver) findShortestPath(withPath bool) (distance int, capturedSet pieceSet) {
	s.progress = progress{lowerBound: s.estimateDistance(startIndex)}
	s.bfs.work = 0
	floodDistance, capturedSet := s.floodFill()
	if floodDistance == unreachable {
		return unreachable, capturedSet
	}
	upperBound := unreachable - 1
	if capturedSet == 0 {
		// The flood fill's path is legal. Square colors alternate, so by parity a shorter path saves at least 2 moves.
		upperBound = floodDistance - 2
	}
	distance = s.runPortfolio(upperBound, withPath)
	if distance != unreachable || s.err != nil {
		return distance, capturedSet
	}
	if withPath { // no capture shortens the flood fill's path
		s.floodFill()
		s.reconstructPath(0)
	}
	return floodDistance, capturedSet
}

// floodFill removes reachable pieces until the king is reachable or no other piece is. It returns
// the distance to the king without those pieces, and the pieces.
func (s *solver) floodFill() (distance int, capturedSet pieceSet) {
	for {
		s.startSearch(capturedSet, 0)
		s.searchNextLayer(unreachable)
		if s.bestDistance != unreachable || s.err != nil {
			return s.bestDistance, capturedSet
		}
		undefendedSet := s.findPiecesOn(s.baseSafeSquares, s.capturableSet&^capturedSet)
		reachedSet := undefendedSet &^ s.findPiecesOn(s.bfs.unvisited, undefendedSet)
		if reachedSet == 0 {
			return unreachable, capturedSet
		}
		capturedSet |= reachedSet
	}
}

// estimateDistance is an admissible heuristic for the distance from piece to the king, and often
// proves the flood fill's path optimal. A move covers at most 2 rows, 2 columns and 3 of both.
// Square colors alternate, so every path has the parity of the result.
func (s *solver) estimateDistance(piece int) int {
	from := s.pieces[piece].square
	to := s.pieces[s.kingIndex].square
	rowDelta := max(from.row-to.row, to.row-from.row)
	colDelta := max(from.col-to.col, to.col-from.col)
	distance := max((rowDelta+1)/2, (colDelta+1)/2, (rowDelta+colDelta+2)/3)
	return distance + (distance+rowDelta+colDelta)&1
}
