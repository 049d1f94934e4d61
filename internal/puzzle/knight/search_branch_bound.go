package knight

// Depth-first branch and bound with conflict learning. With many pieces, most captures do not
// shorten the path, and the BFS over captured sets visits exponentially many layers. This
// algorithm considers a capture only after it has proved that the piece lengthens a path.
//
// The root subproblem contains all paths: one edge from the start to the king. An edge's distance assumes
// that only its remaining pieces are on the board, so the shortest path of a subproblem's DAG is a lower
// bound. Now restore every piece that this relaxed path does not capture. If no edge gets longer, the
// path is legal. Otherwise some conflict lengthens an edge. Branch on one piece of that conflict: either
// a path captures it before the edge's target, or it remains until then. The two branches cover all
// paths. Each has one more constraint on the piece than its parent, so the branching terminates.
//
// Subproblems are searched with iterative deepening: costLimit increases until a path is found.
// Conflicts are cached across iterations.

import "slices"

// maxEdgeCount bounds the memory of branch and bound. Subproblems reach it when dozens of pieces must
// all be captured, and the layered BFS stores those capture orders more compactly.
const maxEdgeCount = 1 << 21

type branchAndBound struct {
	boundCache
	provedBound      int    // the lower bound that this algorithm alone has proved
	costLimit        int    // longer paths are pruned
	incumbent        []edge // the best legal path so far
	scannedEdgeCount int    // in this iteration, as a measure of work
	isStackFull      bool   // edgeStack would exceed maxEdgeCount
	isPreempted      bool   // a layered search has finished

	edgeStack   []edge  // backs the subproblems on the recursion stack
	relaxedPath []edge  // the result of pruneEdges
	nodes       []node  // scratch for pruneEdges and requireCapture
	rootEdges   [1]edge // of the root subproblem, kept here so that it needs no allocation
}

func (b *branchAndBound) isStopped() bool { return b.isStackFull || b.isPreempted || b.err != nil }

// runBranchAndBound runs branch and bound, interleaved with the layered searches, and reports whether any finished.
func (s *solver) runBranchAndBound(withPath bool) (isFinished bool) {
	b := &s.branchAndBound
	b.solver = s
	b.incumbent = b.incumbent[:0]
	b.isStackFull = false
	b.isPreempted = false
	b.initCache()
	limitStep := 2         // even, to keep the parity of costLimit
	previousEdgeCount := 0 // scannedEdgeCount of the previous iteration
	for b.provedBound = s.estimateDistance(startIndex); b.provedBound <= s.upperBound; {
		b.costLimit = min(b.provedBound-2+limitStep, s.upperBound)
		b.scannedEdgeCount = 0
		b.rootEdges[0] = edge{toNode: 1, fromPiece: startIndex, toPiece: uint8(s.kingIndex)}
		b.solveSubproblem(subproblem{edges: b.rootEdges[:], nodeCount: 2})
		if b.isStopped() {
			return b.isPreempted
		}
		if len(b.incumbent) > 0 {
			s.bestDistance = b.costLimit + 2
			if withPath {
				b.reconstructIncumbent()
			}
			return true
		}
		b.provedBound = b.costLimit + 2
		s.lowerBound = max(s.lowerBound, b.provedBound)
		// Each iteration repeats the previous one, so adjust limitStep to double the work.
		switch {
		case b.scannedEdgeCount < 2*previousEdgeCount:
			limitStep *= 2
		case b.scannedEdgeCount > 4*previousEdgeCount && limitStep > 2:
			limitStep /= 2
		}
		previousEdgeCount = b.scannedEdgeCount
	}
	s.bestDistance = unreachable
	return true
}

// solveSubproblem sets b.incumbent to the shortest legal path of sub, if one is within b.costLimit.
func (b *branchAndBound) solveSubproblem(sub subproblem) {
	for b.costLimit >= b.provedBound && !b.isStopped() {
		b.scannedEdgeCount += len(sub.edges)
		distance := b.pruneEdges(&sub)
		b.isPreempted = b.runLayeredSearches()
		if distance == unreachable || b.isPreempted {
			return
		}
		edgeIndex, conflictSet := b.selectConflict(b.costLimit - distance)
		switch {
		case conflictSet != 0:
			piece := b.selectBranchPiece(conflictSet, b.relaxedPath[:edgeIndex+1])
			deadlinePiece := int(b.relaxedPath[edgeIndex].toPiece)
			b.solveSubproblem(b.requireCapture(&sub, piece, deadlinePiece))
			b.forbidCapture(&sub, piece, deadlinePiece)
		case !slices.ContainsFunc(b.relaxedPath, b.learnConflict):
			b.incumbent = append(b.incumbent[:0], b.relaxedPath...)
			b.costLimit = distance - 2 // distances have equal parity
		}
	}
}

// selectConflict selects a cached conflict that would lengthen an edge of b.relaxedPath if no
// other piece were captured. It returns the edge's index and the conflict's pieces that are not
// in the edge's remaining set. conflictSet is 0 if there is no such conflict.
//
// Any choice is correct. The fewest subproblems result from a conflict that adds many moves with
// few pieces, especially if it adds more than slack.
func (b *branchAndBound) selectConflict(slack int) (edgeIndex int, conflictSet pieceSet) {
	maxWeight := 0 // of the selected conflict; weights are compared per piece
	for i, e := range b.relaxedPath {
		for _, cachedConflict := range *b.getConflicts(int(e.fromPiece), int(e.toPiece)) {
			b.work++
			weight := cachedConflict.distance - int(e.distance)
			if weight <= 0 {
				break
			}
			if cachedConflict.pieces&e.capturedSet != 0 {
				continue
			}
			if weight > slack {
				weight = 4 * (slack + 2)
			}
			undecidedSet := cachedConflict.pieces &^ e.remainingSet
			if conflictSet == 0 || weight*conflictSet.popCount() > maxWeight*undecidedSet.popCount() {
				edgeIndex = i
				conflictSet = undecidedSet
				maxWeight = weight
			}
		}
	}
	return edgeIndex, conflictSet
}

// selectBranchPiece returns the member of pieces whose capture during one of edges needs the
// longest detour. The branch that captures it is pruned soonest (the fail-first heuristic).
func (b *branchAndBound) selectBranchPiece(pieces pieceSet, edges []edge) (selectedPiece int) {
	maxDetour := -unreachable
	for ; pieces != 0; pieces = pieces.clearLowestBit() {
		piece := pieces.findLowestBit()
		detour := unreachable
		for _, e := range edges {
			if e.remainingSet.contains(piece) {
				continue
			}
			inboundDistance := b.getLowerBound(int(e.fromPiece), piece, e.remainingSet|1<<piece)
			outboundDistance := b.getLowerBound(piece, int(e.toPiece), e.remainingSet)
			detour = min(detour, inboundDistance+outboundDistance-int(e.distance))
		}
		if detour > maxDetour {
			selectedPiece = piece
			maxDetour = detour
		}
	}
	return selectedPiece
}

// reconstructIncumbent sets s.path to the incumbent. It passes the captures to reconstructPath as
// a layered search that has no other entries.
func (b *branchAndBound) reconstructIncumbent() {
	distance := 0
	b.startSearch(0, b.capturableSet)
	for _, e := range b.incumbent {
		if e.fromPiece != startIndex {
			b.layers.addEntry(e.capturedSet, int(e.fromPiece), distance)
		}
		b.bestCapturedSet = e.capturedSet
		distance += int(e.distance)
	}
	b.bestDistance = distance
	b.reconstructPath(0)
}
