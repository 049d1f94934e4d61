package rescue

// Bidirectional breadth-first search (BFS) over bitboards, with one unit of time per step. In a step, each
// frontier cell either kills its guard and stays in the frontier, or is expanded: its unvisited neighbors
// join the frontier, and it becomes visited. This models both costs, so no priority queue is needed.
//
// Four optimizations make it fast:
//
//   - A step advances all 64 cells of a tile with a few shifts, and processes only the tiles that
//     contain frontier cells (search_tiles.go, search_step.go).
//   - One BFS starts from all rescuers and one from the princess, and the one with the smaller
//     frontier is active. If either frontier becomes empty, there is no path.
//   - A frontier within one tile, as in a corridor, is advanced in registers (search_corridor.go).
//   - Cells that a shortest path does not need are pruned first, where that is cheap to prove (search_prune.go).
//
// The two directions share the unvisited set and the guards. Their frontiers cannot cross undetected:
// only one advances at a time, and a cell stays unvisited while it is in a frontier. So they first
// intersect when their times sum to the cost of a shortest path, minus any guard on the shared cell.
// One of them then kills that guard, so each guard is counted exactly once.
//
// A tile is processed in at most 128 steps, two per cell, and in about 15 where the frontier is wide.
// Time and memory are linear in the cell count.

import (
	"knightpath/internal/puzzle/board"
	"knightpath/internal/scratch"
)

// A bfsState is the state of one direction of the search.
type bfsState struct {
	activeTiles []uint32 // distinct indexes of the tiles with frontier cells; has capacity for all tiles
	time        int
	isBackward  bool
	visitTimes  []tileVisitTimes // one per tile if the path is requested, or else empty
}

// reset clears bfs for a grid of tileCount tiles. It allocates visitTimes only if needsPath is set.
func (bfs *bfsState) reset(tileCount int, isBackward, needsPath bool) {
	bfs.activeTiles = scratch.Resize(bfs.activeTiles, tileCount)[:0]
	bfs.time = 0
	bfs.isBackward = isBackward
	bfs.visitTimes = bfs.visitTimes[:0]
	if needsPath {
		bfs.visitTimes = scratch.ResizeZeroed(bfs.visitTimes, tileCount)
	}
}

// A solver runs one search at a time, and reuses its buffers for the next.
type solver struct {
	grid
	activeBFS, inactiveBFS bfsState
	meetingCells           tileCells // the intersection of the two frontiers

	// Scratch buffers.
	bandBuffer []byte      // for loadBoard
	dfsStack   []point     // for pruneToMonotonePath
	crossings  []tileCells // for advanceTiles and propagateCrossings; one element per tile
}

func (s *solver) Solve(b *board.Board, detail board.Detail, result *board.Result) error {
	result.Reset()
	needsPath := detail >= board.WithPath
	if !needsPath && min(b.Rows, b.Cols) == 1 {
		// No shortest path extends beyond the rescuers nearest to the princess, and a row loads faster than a column.
		goalIndex := b.Find(princess, 0)
		firstIndex := min(goalIndex, b.Find(rescuer, 0))
		lastIndex := max(goalIndex, b.Find(rescuer, goalIndex))
		b = &board.Board{Rows: 1, Cols: lastIndex + 1 - firstIndex, Cells: b.Cells[firstIndex : lastIndex+1]}
	}
	s.loadBoard(b, needsPath)
	isPruned := s.pruneCells(b)
	s.initExitMasks()
	if s.runBFS(needsPath) {
		result.Found = true
		result.Cost = s.activeBFS.time + s.inactiveBFS.time
		if needsPath {
			s.reconstructPath(b, result)
		}
		return nil
	}
	if needsPath {
		result.Reason = append(result.Reason, "walls shut the rescuer off from the princess"...)
	}
	if detail >= board.WithFlags {
		if isPruned {
			s.loadBoard(b, needsPath) // the reachable region includes the pruned cells
		}
		s.markReachableCells(b, result)
	}
	return nil
}

// runBFS advances the two frontiers until they intersect or one is empty.
func (s *solver) runBFS(needsPath bool) (hasMet bool) {
	// The active frontier may grow to twice the inactive one's tile count, which avoids a switch at every
	// step, but by at most maxExcessTiles: frontiers of equal size minimize the visited area.
	const maxExcessTiles = 12
	bfs := &s.activeBFS
	for len(bfs.activeTiles) > 0 {
		inactiveCount := len(s.inactiveBFS.activeTiles)
		if len(bfs.activeTiles) > inactiveCount+min(inactiveCount, maxExcessTiles) {
			s.switchDirection()
		}
		switch {
		case len(bfs.activeTiles) == 1:
			s.advanceSingleTile()
		case needsPath:
			for _, index := range bfs.activeTiles { // the cells that this step expands
				bfs.visitTimes[index].recordCells(bfs.time, s.tiles[index].getReadyCells())
			}
		}

		// Cells cross between tiles only after every tile has advanced, so that no cell advances twice in a step.
		activeCount, crossingCount, hasMet := advanceTiles(s.tiles, bfs.activeTiles, s.crossings)
		if hasMet {
			s.meetingCells = s.crossings[crossingCount]
			s.meetingCells.cells &= s.tiles[s.meetingCells.index].oppositeFrontier
			return true
		}
		if crossingCount > 0 {
			activeCount = s.propagateCrossings(crossingCount, activeCount)
		}
		bfs.activeTiles = bfs.activeTiles[:activeCount]
		bfs.time++
	}
	return false
}

// switchDirection swaps the active and the inactive BFS, and their frontiers in the tiles.
func (s *solver) switchDirection() {
	for _, index := range s.activeBFS.activeTiles {
		t := &s.tiles[index]
		t.frontier, t.oppositeFrontier = t.oppositeFrontier, t.frontier
	}
	for _, index := range s.inactiveBFS.activeTiles {
		if t := &s.tiles[index]; t.frontier == 0 { // otherwise t is in both lists, and already swapped
			t.frontier, t.oppositeFrontier = t.oppositeFrontier, 0
		}
	}
	s.activeBFS, s.inactiveBFS = s.inactiveBFS, s.activeBFS
}
