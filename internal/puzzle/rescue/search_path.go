package rescue

// Path reconstruction and flood fill, which explain a finished search. If the path is requested, each
// BFS records the time at which it expands each cell, and the path is reconstructed by backtracking
// through those times from the meeting cell to each source.

import (
	"encoding/binary"
	"slices"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/scratch"
)

// timeModulus is the number of distinct times that tileVisitTimes stores. One BFS expands adjacent
// cells at most 2 time units apart, so 5 residues determine which was expanded first.
const timeModulus = 5

// A tileVisitTimes holds the cells of a tile that one BFS has expanded, indexed by time modulo timeModulus.
type tileVisitTimes [timeModulus]uint64

func (t *tileVisitTimes) recordCells(time int, cells uint64) { t[uint(time)%timeModulus] |= cells }

// reconstructPath sets result.Path and result.CaptureSteps, after the frontiers have intersected.
func (s *solver) reconstructPath(b *board.Board, result *board.Result) {
	forwardBFS := &s.activeBFS
	backwardBFS := &s.inactiveBFS
	if forwardBFS.isBackward {
		forwardBFS, backwardBFS = backwardBFS, forwardBFS
	}
	path := slices.Grow(result.Path, min(result.Cost, len(b.Cells))+2)
	path = s.backtrackToSource(path, b, forwardBFS)
	slices.Reverse(path)
	path = s.backtrackToSource(path[:len(path)-1], b, backwardBFS) // both halves include the meeting cell

	// One spare element allows a branchless append: an unconditional write and a conditional increment.
	guardCount := result.Cost - (len(path) - 1)
	captureSteps := scratch.Resize(result.CaptureSteps, guardCount+1)
	captureCount := 0
	for step, p := range path {
		captureSteps[captureCount] = int32(step)
		if b.At(p) == guard {
			captureCount++
		}
	}
	result.Path = path
	result.CaptureSteps = captureSteps[:captureCount]
}

// backtrackToSource appends to path the points from the meeting cell to the source of bfs.
func (s *solver) backtrackToSource(path []board.Point, b *board.Board, bfs *bfsState) []board.Point {
	var (
		visitTimes = bfs.visitTimes
		index      = s.meetingCells.index
		cells      = s.meetingCells.cells    // the current cell is the lowest set bit
		tileOrigin = s.locatePoint(index, 1) // of the current tile; updated incrementally to avoid division
	)
	// tryStepBack moves to a neighbor that bfs expanded at the given time, and reports whether one exists.
	tryStepBack := func(time int) bool {
		residue := uint(time+timeModulus) % timeModulus
		currentCell := cells & -cells
		tryStep := func(rowDelta, colDelta int, neighbors uint64) bool {
			nextIndex := index + rowDelta*s.stride + colDelta
			predecessors := neighbors & visitTimes[nextIndex][residue]
			if predecessors == 0 {
				return false
			}
			index = nextIndex
			cells = predecessors
			tileOrigin = point{tileOrigin.row + 8*rowDelta, tileOrigin.col + 8*colDelta}
			return true
		}
		return tryStep(0, 0, expandWithinTile(currentCell)) ||
			tryStep(0, -1, shiftToLeftTile(currentCell)) || tryStep(0, 1, shiftToRightTile(currentCell)) ||
			tryStep(-1, 0, shiftToUpperTile(currentCell)) || tryStep(1, 0, shiftToLowerTile(currentCell))
	}
	for time := bfs.time; ; time-- {
		p := tileOrigin.addBitOffset(cells)
		boardPoint := board.Pt(p.row, p.col)
		path = append(path, boardPoint)
		if time == 0 {
			return path
		}
		// A guard cell costs 2, unless it is the meeting cell and the other BFS killed the guard.
		if b.At(boardPoint) == guard && tryStepBack(time-2) {
			time--
			continue
		}
		tryStepBack(time - 1)
	}
}

// markReachableCells sets Reached on every cell that a rescuer can reach. Times are irrelevant here, so it
// completes the rescuers' BFS with a flood fill that processes a whole tile per iteration.
func (s *solver) markReachableCells(b *board.Board, result *board.Result) {
	if s.activeBFS.isBackward {
		s.switchDirection()
	}
	stack := s.activeBFS.activeTiles[:len(s.tiles)]
	for stackSize := len(s.activeBFS.activeTiles); stackSize > 0; {
		index := int(stack[stackSize-1])
		t := &s.tiles[index]
		cells := t.frontier
		for previousCells := uint64(0); cells != previousCells; {
			previousCells = cells
			cells |= expandWithinTile(cells) & t.unvisitedCells
		}
		t.frontier = 0
		t.unvisitedCells &^= cells
		s.activeBFS.visitTimes[index].recordCells(0, cells)
		s.crossings[0] = tileCells{index, cells}
		stackSize = s.propagateCrossings(1, stackSize-1)
	}

	// A tile row is eight flag bytes. Tiles at the right edge extend past the board's row, but add only zero bits.
	flags := scratch.ResizeZeroed(result.Flags, len(b.Cells)+8)
	for index := range s.activeBFS.visitTimes {
		t := &s.activeBFS.visitTimes[index]
		cells := t[0] | t[1] | t[2] | t[3] | t[4]
		tileOrigin := s.locatePoint(index, 1)
		for offset := b.Index(tileOrigin.row, tileOrigin.col); cells != 0; offset += b.Cols {
			row := flags[offset : offset+8]
			reachedBits := (cells & topRow) * uint64(board.Reached)
			binary.LittleEndian.PutUint64(row, binary.LittleEndian.Uint64(row)|reachedBits)
			cells = (cells &^ topRow) >> 1
		}
	}
	result.Flags = flags[:len(b.Cells)]
}
