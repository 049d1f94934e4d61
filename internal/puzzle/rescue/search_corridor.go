package rescue

// The fast path of the BFS for a frontier within one tile, as in a corridor or a maze. Each step then
// depends on the previous one, so latency matters and throughput does not. The tileState stays in registers,
// and no tile lists are maintained. The steps are the same as those of advanceTiles and propagateCrossings,
// which resume when the frontier spans several tiles, becomes empty or intersects the opposite frontier.

import "math/bits"

// advanceSingleTile advances the active frontier while it occupies one tile at a time. It also records
// the visit times of the next step, which it does not execute.
func (s *solver) advanceSingleTile() {
	bfs := &s.activeBFS
	index := int(bfs.activeTiles[0])
	bfs.advanceUntilStop(&s.tiles[index], index, false)
	for {
		nextIndex := s.moveToNextTile(index)
		if nextIndex == index {
			break
		}
		bfs.time++
		index = s.skipStraightCorridor(nextIndex, nextIndex-index)
		t := &s.tiles[index]
		// Recomputing exitMask excludes the exit to the previous tile, even at a corner.
		t.exitMask = computeExitMask(&s.tiles[index-1], &s.tiles[index+1],
			&s.tiles[index-s.stride], &s.tiles[index+s.stride])
		bfs.advanceUntilStop(t, index, true)
	}
	bfs.activeTiles[0] = uint32(index)
}

// skipStraightCorridor continues a move by indexDelta into the tile at index. While the frontier is one cell in a
// straight corridor, it crosses a whole tile per iteration and adds the cell and guard counts to the time. It
// returns the index of the tile where it stops. It skips nothing if visitTimes is in use, which needs every step.
func (s *solver) skipStraightCorridor(index, indexDelta int) int {
	tiles := s.tiles
	entryCell := tiles[index].frontier
	if entryCell&(entryCell-1) != 0 || len(s.activeBFS.visitTimes) > 0 {
		return index
	}
	bitIndex := bits.TrailingZeros64(entryCell) & 63
	lineMask := uint64(leftColumn) << (bitIndex &^ 7)
	sideDelta, sideMaskBefore, sideMaskAfter := 1, shiftToLeftTile(lineMask), shiftToRightTile(lineMask)
	if indexDelta == 1 || indexDelta == -1 {
		lineMask = topRow << (bitIndex & 7)
		sideDelta, sideMaskBefore, sideMaskAfter = s.stride, shiftToUpperTile(lineMask), shiftToLowerTile(lineMask)
	}
	for neighborhood := expandWithinTile(lineMask); ; index += indexDelta {
		t := &tiles[index]
		sideExits := tiles[index-sideDelta].unvisitedCells&sideMaskBefore |
			tiles[index+sideDelta].unvisitedCells&sideMaskAfter
		if t.unvisitedCells&neighborhood != lineMask ||
			sideExits|t.oppositeFrontier|entryCell&^tiles[index+indexDelta].unvisitedCells != 0 {
			t.frontier = entryCell
			return index
		}
		t.unvisitedCells &^= lineMask
		t.frontier = 0
		s.activeBFS.time += 8 + bits.OnesCount64(lineMask&^t.unguardedCells)
	}
}

// advanceUntilStop advances the frontier within t, its only tile, until the frontier is empty or the
// next step would expand a cell of the stop mask.
//
// While the frontier is a single cell, the step that kills its guard has no other effect, so it only
// increments the time. A straight corridor then takes eight iterations in every tile, which the branch
// predictor learns. In open areas the check costs more than it saves, so it runs only if isInCorridor is set.
func (bfs *bfsState) advanceUntilStop(t *tile, index int, isInCorridor bool) {
	state := t.tileState
	time := bfs.time
	stopMask := t.exitMask | t.oppositeFrontier // expanding these can affect another tile or meet the other BFS
	for state.frontier != 0 {
		isInCorridor = isInCorridor && state.frontier&(state.frontier-1) == 0
		if isInCorridor {
			time = incrementIfNonzero(time, state.frontier&^state.unguardedCells)
			state.unguardedCells |= state.frontier
		}
		if len(bfs.visitTimes) > 0 {
			bfs.visitTimes[index].recordCells(time, state.getReadyCells())
		}
		if state.getReadyCells()&stopMask != 0 {
			break
		}
		state = state.computeNextState()
		time++
	}
	t.tileState = state
	bfs.time = time
}

// moveToNextTile executes the next step only if it moves the entire frontier from the tile at index into
// exactly one adjacent tile. It returns the index of the tile that contains the frontier afterward.
func (g *grid) moveToNextTile(index int) int {
	tiles := g.tiles
	t := &tiles[index]
	readyCells := t.getReadyCells()
	nextState := t.computeNextState()
	if nextState.frontier != 0 || readyCells&t.oppositeFrontier != 0 {
		return index
	}
	var (
		leftCells  = shiftToLeftTile(readyCells) & tiles[index-1].unvisitedCells
		rightCells = shiftToRightTile(readyCells) & tiles[index+1].unvisitedCells
		upperCells = shiftToUpperTile(readyCells) & tiles[index-g.stride].unvisitedCells
		lowerCells = shiftToLowerTile(readyCells) & tiles[index+g.stride].unvisitedCells
	)
	if clampToOne(leftCells)+clampToOne(rightCells)+clampToOne(upperCells)+clampToOne(lowerCells) != 1 {
		return index
	}
	t.tileState = nextState
	index += clampToOne(rightCells) - clampToOne(leftCells) + (clampToOne(lowerCells)-clampToOne(upperCells))*g.stride
	tiles[index].frontier = leftCells | rightCells | upperCells | lowerCells
	return index
}

// clampToOne returns min(cells, 1) without a branch.
func clampToOne(cells uint64) int { return incrementIfNonzero(0, cells) }
