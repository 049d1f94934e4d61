package mutant

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// A knightSolver solves one knight board as its Mutant would. Bit i of a captured set represents pieces[i].
type knightSolver struct {
	grid
	Mutant
	pieces      []point
	attackCache map[uint64]map[point]bool // attacked squares by captured set
}

// A knightState is a BFS node: the knight's square and its captured set, after moveCount moves.
type knightState struct {
	point
	capturedSet uint64
	moveCount   int
}

// getPieceBit returns the bit of the piece at p, or 0 if p has no piece.
func (k *knightSolver) getPieceBit(p point) uint64 {
	if i := slices.Index(k.pieces, p); i >= 0 {
		return 1 << i
	}
	return 0
}

func (k *knightSolver) hasPiece(p point, capturedSet uint64) bool {
	return k.getPieceBit(p)&^capturedSet != 0
}

// listAttacks returns the squares that the piece at from attacks once the pieces in capturedSet are removed.
func (k *knightSolver) listAttacks(from point, capturedSet uint64) []point {
	var attackedPoints []point
	char := k.charAt(from)
	attackRange := 1
	if strings.IndexByte("QCB", char) >= 0 || k.mutation == extendsAttacksToRays && k.appliesTo(char) {
		attackRange = cmp.Or(k.AttackRange, k.Rows+1)
	}
	for _, step := range k.listSteps(char) {
		p := from
		for range attackRange {
			var isInBounds bool
			p, isInBounds = k.applyBounds(k.grid, char, p.add(step))
			isExcludedBlocker := k.mutation == raysExcludeBlocker && attackRange > 1 && k.isBlocker(p, capturedSet)
			if !isInBounds || isExcludedBlocker || k.isJumpBlocked(char, from, step, capturedSet) {
				break
			}
			attackedPoints = append(attackedPoints, p)
			if k.isBlocker(p, capturedSet) {
				break
			}
		}
	}
	return attackedPoints
}

func (k *knightSolver) isBlocker(p point, capturedSet uint64) bool {
	switch {
	case k.mutation == ignoresBlockers && k.appliesTo(k.charAt(p)):
		return false
	case k.mutation == skipsStartCheck && k.variant == 1 && k.charAt(p) == 'O':
		return true
	case k.mutation == raysExcludeBlocker && k.variant == 1: // rays are computed once, before any capture
		return k.hasPiece(p, 0)
	}
	return k.hasPiece(p, capturedSet)
}

// isJumpBlocked reports whether an adjacent piece blocks move by char, as it blocks the horse in Chinese chess.
func (k *knightSolver) isJumpBlocked(char byte, from, move point, capturedSet uint64) bool {
	return k.mutation == blocksJumps && k.appliesTo(char) &&
		k.hasPiece(from.add(point{move.row / 2, move.col / 2}), capturedSet)
}

// isAttacked reports whether p is attacked once the pieces in capturedSet are removed.
func (k *knightSolver) isAttacked(p point, capturedSet uint64) bool {
	if k.mutation == keepsCapturedAttacks {
		capturedSet = 0
	}
	if k.attackCache[capturedSet] == nil {
		k.attackCache[capturedSet] = k.computeAttackedSet(capturedSet)
	}
	return k.attackCache[capturedSet][p] && k.mutation != ignoresAttacks
}

func (k *knightSolver) computeAttackedSet(capturedSet uint64) map[point]bool {
	attackedSet := make(map[point]bool)
	var clearedPoints []point
	for _, from := range k.pieces {
		switch {
		case k.hasPiece(from, capturedSet):
			for _, p := range k.listAttacks(from, capturedSet) {
				attackedSet[p] = true
			}
		case k.mutation == clearsSharedAttacks:
			clearedPoints = append(clearedPoints, k.listAttacks(from, capturedSet)...)
		}
	}
	for _, p := range clearedPoints {
		delete(attackedSet, p)
	}
	return attackedSet
}

// tryMove returns the state after move, and whether the mutant allows that move.
func (k *knightSolver) tryMove(from knightState, move point) (knightState, bool) {
	p, isInBounds := k.applyBounds(k.grid, 'O', from.add(move))
	to := knightState{p, from.capturedSet | k.getPieceBit(p), from.moveCount + 1}
	isCapture := k.hasPiece(p, from.capturedSet)
	switch {
	case k.mutation == revisitUndoesCapture:
		to.capturedSet = from.capturedSet ^ k.getPieceBit(p)
	case k.mutation == keepsLatestCapture && isCapture:
		to.capturedSet = k.getPieceBit(p)
	}
	switch {
	case !isInBounds || k.isJumpBlocked('O', from.point, move, from.capturedSet):
		return to, false
	case k.charAt(p) == 'X' && k.mutation != skipsDefendedKing, isCapture && k.mutation == capturesDefended:
		return to, true
	case isCapture && k.mutation == neverCaptures:
		return to, false
	}
	return to, !k.isAttacked(p, from.capturedSet)
}

// solveKnight runs a BFS over (square, captured set) states, and returns the answer of m on g.
func solveKnight(g grid, m Mutant) int {
	k := knightSolver{grid: g, Mutant: m, pieces: g.findPoints("CKBQXP"), attackCache: map[uint64]map[point]bool{}}
	start := knightState{point: k.findPoints("O")[0]}
	if k.isAttacked(start.point, 0) && k.mutation != skipsStartCheck {
		return NoPath
	}
	if k.mutation == supersetDominates {
		return k.runGreedySearch(start)
	}
	moves := k.listSteps('O')
	visited := map[knightState]bool{start: true} // its keys have no moveCount
	var sharedCapturedSet uint64                 // union of the captured sets of all paths
	for queue := []knightState{start}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, move := range moves {
			if k.mutation == sharesCapturedSet {
				from.capturedSet = sharedCapturedSet
			}
			to, isLegal := k.tryMove(from, move)
			key := knightState{point: to.point, capturedSet: to.capturedSet}
			switch k.mutation {
			case visitedIgnoresCaptures, marksVisitedBeforeCheck, sharesCapturedSet:
				key.capturedSet = 0
			}
			switch {
			case !isLegal && k.mutation == marksVisitedBeforeCheck:
				visited[key] = true
			case !isLegal || visited[key]:
			case k.charAt(to.point) == 'X':
				return to.moveCount
			default:
				visited[key] = true
				sharedCapturedSet |= to.capturedSet
				queue = append(queue, to)
			}
		}
	}
	return NoPath
}

// runGreedySearch is a best-first search by capture count. It prunes a state whose square was expanded with a strict
// superset of its captures, regardless of the move count.
func (k *knightSolver) runGreedySearch(start knightState) int {
	answer := NoPath
	expandedStates := make(map[point][]knightState)
	for queue := []knightState{start}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		isDominating := func(otherState knightState) bool {
			isSuperset := otherState.capturedSet&from.capturedSet == from.capturedSet
			return isSuperset && (otherState.capturedSet != from.capturedSet || otherState.moveCount <= from.moveCount)
		}
		if slices.ContainsFunc(expandedStates[from.point], isDominating) {
			continue
		}
		expandedStates[from.point] = append(expandedStates[from.point], from)
		for _, move := range knightMoves {
			switch to, isLegal := k.tryMove(from, move); {
			case !isLegal, answer != NoPath && to.moveCount >= answer:
			case k.charAt(to.point) == 'X':
				answer = to.moveCount
			default:
				queue = append(queue, to)
			}
		}
		slices.SortStableFunc(queue[1:], func(a, b knightState) int {
			return bits.OnesCount64(b.capturedSet) - bits.OnesCount64(a.capturedSet)
		})
	}
	return answer
}

// solveRescue returns the answer of m on g. Unmutated, it is queue-based Bellman-Ford (SPFA).
func solveRescue(g grid, m Mutant) int {
	queue := g.findPoints("r")
	goal := g.findPoints("a")[0]
	switch {
	case m.mutation == firstRescuerOnly:
		queue = queue[:1]
	case m.mutation == lastRescuerOnly:
		queue = queue[len(queue)-1:]
	case len(queue) == 1 && (m.isReversed || m.mutation != maxHeap && m.variant >= stepOrderCount): // either direction
		queue[0], goal = goal, queue[0]
	}
	r := rescueSolver{grid: g, Mutant: m, steps: m.listSteps('r'), goal: goal, times: make(map[point]int)}
	for _, p := range queue {
		r.times[p] = 0
	}
	if m.mutation == dfsNoBacktracking {
		r.runDFS(queue[0])
	} else {
		r.runQueueSearch(queue)
	}
	time, isReached := r.times[goal]
	switch {
	case !isReached, m.mutation == cellCountAsInfinity && time >= len(g.Cells)+m.variant:
		return NoPath
	case m.costs['x'] == guardPenalty:
		return time%guardPenalty + time/guardPenalty*2
	}
	return time
}

type rescueSolver struct {
	grid
	Mutant
	steps []point
	goal  point
	times map[point]int
}

// guardPenalty is a guard's cost that minimizes the guard count. It exceeds the step count of any path on a legal grid.
const guardPenalty = 1 << 16

// getCost returns the time to enter a cell with char, or 0 if the mutant forbids that.
func (r *rescueSolver) getCost(char byte) int {
	switch cost, isMutated := r.costs[char]; {
	case isMutated:
		return cost
	case char == '#':
		return 0
	case char == 'x':
		return 2
	}
	return 1
}

// relaxEdge returns the target of step, and whether it has set the time of that target.
func (r *rescueSolver) relaxEdge(from, step point) (point, bool) {
	nonRelaxingMutations := []mutation{fifoQueue, zeroOneDeque, lifoStack, maxHeap, heapByPointNoRelaxation}
	to, isInBounds := r.applyBounds(r.grid, 'r', from.add(step))
	cost := r.getCost(r.charAt(to))
	oldTime, isVisited := r.times[to]
	isFinal := slices.Contains(nonRelaxingMutations, r.mutation) || r.mutation == dfsNoBacktracking && to != r.goal
	if !isInBounds || cost == 0 || isVisited && (isFinal || r.times[from]+cost >= oldTime) {
		return to, false
	}
	r.times[to] = r.times[from] + cost
	return to, true
}

func (r *rescueSolver) runQueueSearch(queue []point) {
	for len(queue) > 0 {
		switch r.mutation {
		case maxHeap:
			slices.SortStableFunc(queue, func(p, q point) int { return cmp.Compare(r.times[q], r.times[p]) })
		case heapByPoint, heapByPointNoRelaxation:
			slices.SortFunc(queue, func(p, q point) int { return cmp.Or(p.row-q.row, p.col-q.col) })
		}
		from := queue[0]
		queue = queue[1:]
		if from == r.goal && (r.mutation == fifoQueueEarlyExit || r.mutation == heapByPoint) {
			return
		}
		for _, step := range r.steps {
			switch to, isUpdated := r.relaxEdge(from, step); {
			case !isUpdated:
			case r.mutation == lifoStack, r.mutation == zeroOneDeque && r.charAt(to) != 'x',
				r.mutation == maxHeap && r.variant >= stepOrderCount: // either tie-break
				queue = slices.Insert(queue, 0, to)
			default:
				queue = append(queue, to)
			}
		}
	}
}

// runDFS is a depth-first search that visits each cell once, except the goal.
func (r *rescueSolver) runDFS(from point) {
	for _, step := range r.steps {
		to, isUpdated := r.relaxEdge(from, step)
		if isUpdated && to != r.goal {
			r.runDFS(to)
		}
	}
}
