package knight

import "knightpath/internal/scratch"

// A subproblem of branch and bound is a set of paths that all capture certain required pieces. It
// is a DAG of the possible capture orders. As in the Held-Karp algorithm, a node is a subset of
// those pieces and the one captured last, so orders with the same subset and last piece share
// their suffixes: n pieces give at most n·2^n nodes instead of n! orders.
//
// Every path of the set follows the DAG from node 0, the start, to the king. It may capture other
// pieces, but none in the remaining set of its current edge.
type subproblem struct {
	// Edges with the same captured set are contiguous, and in topological order.
	// The last one therefore ends at the king.
	edges       []edge
	nodeCount   int
	stackOffset int // the length of the edgeStack prefix that its ancestors use
}

// An edge is the segment of a path from one required capture to the next.
type edge struct {
	capturedSet        pieceSet // the required captures before it
	remainingSet       pieceSet // the pieces known to be on the board throughout it
	distance           int32    // a lower bound; pruneEdges sets it
	fromNode, toNode   int32
	fromPiece, toPiece uint8 // the knight's squares at fromNode and toNode
}

// A node is the scratch data for one DAG node, valid for one subproblem at a time.
type node struct {
	startDistance int32 // the shortest distance from the start
	goalDistance  int32 // the shortest distance to the king
	newIndex      int32 // in the pruned subproblem, or 0

	hasEdgeToPiece, hasEdgeFromPiece bool // set by requireCapture, to avoid duplicate edges
}

const edgeBytes = 32

// resetNodes initializes b.nodes for a scan of sub, and adds the work of that scan.
func (b *branchAndBound) resetNodes(sub *subproblem) {
	b.addWork(sub.nodeCount + 3*edgeWork*len(sub.edges))
	b.nodes = scratch.Resize(b.nodes, sub.nodeCount)
	for i := range b.nodes {
		b.nodes[i] = node{startDistance: unreachable, goalDistance: unreachable}
	}
}

// pruneEdges removes the edges that are on no path within b.costLimit, and sets b.relaxedPath to a shortest
// path of the DAG. It returns the length of that path, or unreachable if none is within the limit.
func (b *branchAndBound) pruneEdges(sub *subproblem) int {
	b.resetNodes(sub)
	nodes := b.nodes
	limit := int32(b.costLimit)
	nodes[0].startDistance = 0
	for i := range sub.edges {
		e := &sub.edges[i]
		if fromStart := nodes[e.fromNode].startDistance; fromStart <= limit {
			e.distance = int32(b.getLowerBound(int(e.fromPiece), int(e.toPiece), e.remainingSet))
			nodes[e.toNode].startDistance = min(nodes[e.toNode].startDistance, fromStart+e.distance)
		}
	}
	goalNode := &nodes[sub.edges[len(sub.edges)-1].toNode]
	if goalNode.startDistance > limit {
		return unreachable
	}
	goalNode.goalDistance = 0
	for i := len(sub.edges) - 1; i >= 0; i-- {
		e := &sub.edges[i]
		nodes[e.fromNode].goalDistance = min(nodes[e.fromNode].goalDistance, e.distance+nodes[e.toNode].goalDistance)
	}

	prunedSubproblem := subproblem{edges: sub.edges[:0], nodeCount: 1, stackOffset: sub.stackOffset}
	b.relaxedPath = b.relaxedPath[:0]
	pathEnd := int32(0) // the last node of b.relaxedPath
	for _, e := range sub.edges {
		source := &nodes[e.fromNode]
		target := &nodes[e.toNode]
		if source.startDistance+e.distance+target.goalDistance > limit {
			continue
		}
		if e.fromNode == pathEnd && source.goalDistance == e.distance+target.goalDistance {
			b.relaxedPath = append(b.relaxedPath, e)
			pathEnd = e.toNode
		}
		if target.newIndex == 0 {
			target.newIndex = int32(prunedSubproblem.nodeCount)
			prunedSubproblem.nodeCount++
		}
		e.fromNode = source.newIndex
		e.toNode = target.newIndex
		prunedSubproblem.edges = append(prunedSubproblem.edges, e)
	}
	*sub = prunedSubproblem
	return int(goalNode.startDistance)
}

// requireCapture returns the paths of sub that capture piece before deadlinePiece, which is a required
// piece of sub or the king. The result is valid until the next requireCapture on sub.
//
// Such a path captures piece during one edge of sub. So the new DAG is a copy of sub with piece
// remaining, a copy with piece captured, and between them a node at piece for each captured set.
func (b *branchAndBound) requireCapture(sub *subproblem, piece, deadlinePiece int) subproblem {
	// If edgeStack is reallocated, the ancestors keep the old array.
	stackOffset := sub.stackOffset + len(sub.edges)
	stackTop := stackOffset + 2*len(sub.edges) + 2*sub.nodeCount
	if stackTop > maxEdgeCount {
		b.isStackFull = true
		return subproblem{}
	}
	if stackTop > len(b.edgeStack) {
		b.edgeStack = make([]edge, min(2*stackTop, maxEdgeCount))
	}
	b.resetNodes(sub)
	edges := b.edgeStack[stackOffset:stackOffset]
	pieceMask := pieceSet(1) << piece
	copyOffset := int32(sub.nodeCount) // from a node to its copy with piece captured
	var captureNode int32              // the new node for the current edge's captured set
	for i, e := range sub.edges {
		if i == 0 || e.capturedSet != sub.edges[i-1].capturedSet {
			captureNode = 2*copyOffset + e.fromNode
		}
		if e.capturedSet.contains(deadlinePiece) {
			continue
		}
		canCapture := !e.remainingSet.contains(piece)
		e.remainingSet |= pieceMask
		if int(e.toPiece) != deadlinePiece {
			edges = append(edges, e)
		}
		if canCapture && !b.nodes[e.fromNode].hasEdgeToPiece {
			b.nodes[e.fromNode].hasEdgeToPiece = true
			e.toNode = captureNode
			e.toPiece = uint8(piece)
			edges = append(edges, e)
		}
	}
	for i, e := range sub.edges {
		if i == 0 || e.capturedSet != sub.edges[i-1].capturedSet {
			captureNode = 2*copyOffset + e.fromNode
		}
		if e.remainingSet.contains(piece) {
			continue
		}
		target := &b.nodes[e.toNode]
		e.capturedSet |= pieceMask
		e.fromNode += copyOffset
		e.toNode += copyOffset
		edges = append(edges, e)
		if !e.capturedSet.contains(deadlinePiece) && !target.hasEdgeFromPiece {
			target.hasEdgeFromPiece = true
			e.fromNode = captureNode
			e.fromPiece = uint8(piece)
			edges = append(edges, e)
		}
	}
	return subproblem{edges, 3 * sub.nodeCount, stackOffset}
}

// forbidCapture restricts sub to the complement of requireCapture: piece remains until deadlinePiece is captured.
func (b *branchAndBound) forbidCapture(sub *subproblem, piece, deadlinePiece int) {
	for i := range sub.edges {
		if e := &sub.edges[i]; !e.capturedSet.contains(deadlinePiece) {
			e.remainingSet |= 1 << piece
		}
	}
}
