package rescue

// The two phases of a bit-parallel BFS step, for a frontier of any size. The frontier's shape is
// unpredictable, and a branch misprediction costs as much as advancing three tiles. So both loops use
// branchless appends: they write a list element unconditionally, and increment the length conditionally.

import "math/bits"

// advanceTiles executes one step within each of activeTiles. It compacts the tiles whose frontier is
// still nonempty to the front of activeTiles, stores in crossings the expanded cells of each tile that
// expands a cell of its exitMask, and returns both counts. If the frontiers intersect, it returns
// early, with that tile's expanded cells at crossings[crossingCount].
func advanceTiles(
	tiles []tile, activeTiles []uint32, crossings []tileCells,
) (activeCount, crossingCount int, hasMet bool) {
	crossings = crossings[:len(activeTiles)]
	for _, index := range activeTiles {
		t := &tiles[index]
		readyCells := t.getReadyCells()
		crossings[crossingCount] = tileCells{int(index), readyCells}
		if readyCells&t.oppositeFrontier != 0 {
			return 0, crossingCount, true
		}
		crossingCount = incrementIfNonzero(crossingCount, readyCells&t.exitMask)
		activeTiles[activeCount] = index
		t.unguardedCells |= t.frontier // updated per field: a whole tileState would spill registers
		t.unvisitedCells, t.frontier = expandFrontier(t.unvisitedCells, t.frontier, readyCells)
		activeCount = incrementIfNonzero(activeCount, t.frontier)
	}
	return activeCount, crossingCount, false
}

// propagateCrossings expands s.crossings[:crossingCount] into the adjacent tiles. It appends each tile
// whose frontier was empty to the first activeCount active tiles, and returns their new count.
func (s *solver) propagateCrossings(crossingCount, activeCount int) int {
	tiles := s.tiles
	stride := s.stride
	activeTiles := s.activeBFS.activeTiles[:len(tiles)]
	addToFrontier := func(index int, cells uint64) {
		t := &tiles[index]
		t.exitMask &= ^cells | cornerCells // the cells behind these exits have just been visited
		oldFrontier := t.frontier
		newFrontier := oldFrontier | cells&t.unvisitedCells
		t.frontier = newFrontier
		activeTiles[activeCount] = uint32(index)
		activeCount = incrementIfNewlyNonzero(activeCount, oldFrontier, newFrontier)
	}
	for _, c := range s.crossings[:crossingCount] {
		addToFrontier(c.index-1, shiftToLeftTile(c.cells))
		addToFrontier(c.index+1, shiftToRightTile(c.cells))
		addToFrontier(c.index-stride, shiftToUpperTile(c.cells))
		addToFrontier(c.index+stride, shiftToLowerTile(c.cells))
	}
	return activeCount
}

// incrementIfNonzero returns n, plus 1 if cells != 0, without a branch.
func incrementIfNonzero(n int, cells uint64) int {
	_, carry := bits.Add64(cells, ^uint64(0), 0)
	sum, _ := bits.Add64(uint64(n), 0, carry)
	return int(sum)
}

// incrementIfNewlyNonzero returns n, plus 1 if oldCells == 0 and newCells != 0. newCells must include oldCells.
func incrementIfNewlyNonzero(n int, oldCells, newCells uint64) int {
	_, borrow := bits.Sub64(newCells-1, oldCells-1, 0) // subtracting 1 wraps around only for zero
	sum, _ := bits.Add64(uint64(n), 0, borrow)
	return int(sum)
}
