package knight

import "slices"

// Conflict learning for branch and bound, with conflict sets minimized by QuickXplain.

// A conflict is a lower bound on the distance from one piece to another that holds while all of its
// pieces remain. Other pieces can only increase the distance, so it holds for every superset.
type conflict struct {
	pieces   pieceSet
	distance int // or unreachable
}

// A boundCache stores one board's conflicts, so that a scan of a short list replaces the BFS for an edge's distance.
type boundCache struct {
	*solver
	reachablePieces pieceSet // the pieces that some sequence of moves captures
	reachOrder      []int    // reachablePieces, in the order in which repeated flood fills reach them

	conflicts [][]conflict // see getConflicts
	// safeMasks[0] is the squares that no unreachable piece attacks. The others are scratch for
	// minimizeConflictSet, which halves a set of pieces at each recursion depth.
	safeMasks [8]bitboard
	distances [startIndex + 1]int // the result of computeDistances
}

// initCache computes reachablePieces, and the conflicts that need no minimization: the distances
// with no reachable piece remaining, and the defenders of each piece.
func (c *boundCache) initCache() {
	c.reachablePieces = 0
	c.reachOrder = c.reachOrder[:0]
	for {
		c.safeMasks[0] = c.computeSafeSquares(c.safeMasks[0], c.boardMask, c.allPieces&^c.reachablePieces)
		reachedSet := c.computeDistances(startIndex, c.capturableSet&^c.reachablePieces, c.safeMasks[0], unreachable)
		if reachedSet == 0 || c.err != nil {
			break
		}
		c.reachablePieces |= reachedSet
		sortedCount := len(c.reachOrder)
		for ; reachedSet != 0; reachedSet = reachedSet.clearLowestBit() {
			c.reachOrder = append(c.reachOrder, reachedSet.findLowestBit())
		}
		slices.SortFunc(c.reachOrder[sortedCount:], func(i, j int) int { return c.distances[i] - c.distances[j] })
	}
	listCount := (c.pieceCount + 1) * c.pieceCount
	c.conflicts = slices.Grow(c.conflicts[:0], listCount)[:listCount]
	for i, conflicts := range c.conflicts {
		c.conflicts[i] = conflicts[:0]
	}
	for origins := c.reachablePieces | 1<<startIndex; origins != 0 && c.err == nil; origins = origins.clearLowestBit() {
		c.cacheDistances(origins.findLowestBit(), 0)
	}
	for targets := c.reachablePieces; targets != 0; targets = targets.clearLowestBit() {
		to := targets.findLowestBit()
		defenders := c.findAttackers(c.pieces[to].address, c.reachablePieces)
		for ; defenders != 0; defenders = defenders.clearLowestBit() {
			for origins := c.reachablePieces | 1<<startIndex; origins != 0; origins = origins.clearLowestBit() {
				c.addConflict(origins.findLowestBit(), to, conflict{1 << defenders.findLowestBit(), unreachable})
			}
		}
	}
}

// getConflicts returns the conflicts from a piece or startIndex to a piece, by descending distance.
func (c *boundCache) getConflicts(from, to int) *[]conflict {
	return &c.conflicts[min(from, c.pieceCount)*c.pieceCount+to]
}

// getLowerBound returns a lower bound on the distance between two pieces, given the remaining pieces.
func (c *boundCache) getLowerBound(from, to int, remainingSet pieceSet) int {
	conflicts := *c.getConflicts(from, to)
	for i, cachedConflict := range conflicts {
		if cachedConflict.pieces&^remainingSet == 0 {
			c.work += i // the caller's next addWork reports it
			return cachedConflict.distance
		}
	}
	return 0
}

// addConflict caches a conflict unless a cached one dominates it. A conflict that includes from,
// the piece just captured, would never apply.
func (c *boundCache) addConflict(from, to int, newConflict conflict) {
	if newConflict.pieces.contains(from) || newConflict.distance <= c.getLowerBound(from, to, newConflict.pieces) {
		return
	}
	conflicts := c.getConflicts(from, to)
	i, _ := slices.BinarySearchFunc(*conflicts, newConflict, func(a, b conflict) int { return b.distance - a.distance })
	*conflicts = slices.Insert(*conflicts, i, newConflict)
}

// learnConflict computes the distance of e with every piece on the board that e.capturedSet lacks.
// If that exceeds the cached lower bound, it caches a conflict that proves it, and returns true.
func (c *boundCache) learnConflict(e edge) bool {
	from, to := int(e.fromPiece), int(e.toPiece)
	remainingSet := c.reachablePieces &^ e.capturedSet
	c.safeMasks[1] = c.computeSafeSquares(c.safeMasks[1], c.safeMasks[0], remainingSet)
	c.computeDistances(to, 1<<from, c.safeMasks[1], unreachable)
	distance := c.distances[from]
	if distance == c.getLowerBound(from, to, remainingSet) {
		return false
	}
	conflictSet := c.minimizeConflictSet(from, to, distance, 0, remainingSet)
	c.addConflict(from, to, conflict{conflictSet, distance})
	// A conflict set that lengthens one edge is likely to lengthen others with the same endpoint.
	c.cacheDistances(from, conflictSet)
	c.cacheDistances(to, conflictSet)
	return true
}

// minimizeConflictSet is QuickXplain. It returns a minimal subset of candidates that makes the
// path between from and to at least distance long on c.safeMasks[depth]. The full set of
// candidates must be sufficient for that, and the empty set insufficient.
//
// It keeps one half on the board while it minimizes the other, so it finds k pieces among n with
// about 2k·log(n/k) BFS runs. A smaller conflict applies more often, and has fewer pieces to
// branch on. Given a choice, it prefers the pieces that are last in reachOrder.
func (c *boundCache) minimizeConflictSet(from, to, distance, depth int, candidates pieceSet) pieceSet {
	if candidates.popCount() == 1 {
		return candidates
	}
	minimizeHalf := func(half, remainingSet pieceSet) pieceSet {
		c.safeMasks[depth+1] = c.computeSafeSquares(c.safeMasks[depth+1], c.safeMasks[depth], remainingSet)
		if c.err != nil || remainingSet != 0 && c.computeDistances(to, 1<<from, c.safeMasks[depth+1], distance-1) == 0 {
			return 0 // no piece of this half is needed
		}
		return c.minimizeConflictSet(from, to, distance, depth+1, half)
	}
	var firstHalf pieceSet
	for i := 0; 2*firstHalf.popCount() < candidates.popCount(); i++ {
		firstHalf |= candidates & (1 << c.reachOrder[i])
	}
	secondHalf := candidates &^ firstHalf
	requiredSet := minimizeHalf(firstHalf, secondHalf)
	return requiredSet | minimizeHalf(secondHalf, requiredSet)
}

// cacheDistances caches the distance from origin to every other piece, given the remaining
// pieces. Moves are reversible, so each distance is symmetric.
func (c *boundCache) cacheDistances(origin int, remainingSet pieceSet) {
	c.safeMasks[1] = c.computeSafeSquares(c.safeMasks[1], c.safeMasks[0], remainingSet)
	if !c.safeMasks[1].hasBit(c.pieces[origin].address) {
		return
	}
	targets := c.findPiecesOn(c.safeMasks[1], (c.reachablePieces|1<<c.kingIndex)&^(1<<origin))
	c.computeDistances(origin, targets, c.safeMasks[1], unreachable)
	for ; targets != 0; targets = targets.clearLowestBit() {
		target := targets.findLowestBit()
		c.addConflict(origin, target, conflict{remainingSet, c.distances[target]})
		if origin != startIndex {
			c.addConflict(target, origin, conflict{remainingSet, c.distances[target]})
		}
	}
}

// computeDistances sets c.distances for each of targets to its distance from origin over the squares
// of safeMask, or to unreachable if that exceeds upperBound. It returns the targets that it reached.
func (c *boundCache) computeDistances(origin int, targets pieceSet, safeMask bitboard, upperBound int) pieceSet {
	var reachedSet pieceSet
	for pieces := targets; pieces != 0; pieces = pieces.clearLowestBit() {
		c.distances[pieces.findLowestBit()] = unreachable
	}
	originPiece := &c.pieces[origin]
	if !safeMask.hasBit(originPiece.address) {
		return 0
	}
	targets = c.findPiecesOn(safeMask, targets)
	bfs := c.startBFS(safeMask)
	c.addToFrontier(bfs, originPiece.address)
	for distance := 1; distance <= upperBound && reachedSet != targets && !bfs.activeRange.isEmpty(); distance++ {
		color := (originPiece.getColor() + distance) & 1
		c.advanceBFS(bfs, color^1)
		pendingSet := targets &^ reachedSet & c.piecesByColor[color]
		pieces := pendingSet &^ c.findPiecesOn(bfs.unvisited, pendingSet)
		for ; pieces != 0; pieces = pieces.clearLowestBit() {
			c.distances[pieces.findLowestBit()] = distance
			reachedSet |= 1 << pieces.findLowestBit()
		}
	}
	return reachedSet
}
