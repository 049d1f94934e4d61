package rescue

// Dominance pruning: before the search, cells are removed from the unvisited set where it is cheap to prove that
// some shortest path avoids them. Pruning never computes the answer; it only reduces the area that the BFS visits.

import (
	"cmp"
	"math/bits"

	"knightpath/internal/puzzle/board"
)

// minPruneLength is the length, in cells, below which pruning costs more than it saves.
const minPruneLength = 24

// pruneCells reports whether it removed any cells. It must run between loadBoard and initExitMasks.
func (s *solver) pruneCells(b *board.Board) bool {
	if max(b.Rows, b.Cols) < minPruneLength {
		return false
	}
	goalTile := int(s.inactiveBFS.activeTiles[0])
	goal := s.locatePoint(goalTile, s.tiles[goalTile].oppositeFrontier)
	var (
		minCorner      = goal // of the bounding box of the princess and all rescuers
		maxCorner      = goal
		nearestRescuer = goal // the rescuer with the minimum Manhattan distance to goal
		minDistance    = b.Rows + b.Cols
	)
	for _, index := range s.activeBFS.activeTiles {
		for cells := s.tiles[index].frontier; cells != 0; cells &= cells - 1 {
			p := s.locatePoint(int(index), cells)
			minCorner = point{min(minCorner.row, p.row), min(minCorner.col, p.col)}
			maxCorner = point{max(maxCorner.row, p.row), max(maxCorner.col, p.col)}
			distance := abs(p.row-goal.row) + abs(p.col-goal.col)
			if distance < minDistance {
				nearestRescuer = p
				minDistance = distance
			}
		}
	}

	switch {
	case b.Rows <= 8:
		isStartPruned := s.truncateStrip(leftColumn, point{0, minCorner.col}, point{0, minCorner.col - 1})
		isEndPruned := s.truncateStrip(leftColumn, point{0, maxCorner.col}, point{0, maxCorner.col + 1})
		return isStartPruned || isEndPruned
	case b.Cols <= 8:
		isStartPruned := s.truncateStrip(topRow, point{minCorner.row, 0}, point{minCorner.row - 1, 0})
		isEndPruned := s.truncateStrip(topRow, point{maxCorner.row, 0}, point{maxCorner.row + 1, 0})
		return isStartPruned || isEndPruned
	}
	return minDistance >= minPruneLength && s.pruneToMonotonePath(nearestRescuer, goal)
}

// truncateStrip disconnects one end of a strip (a grid one tile wide), and reports whether that was
// safe. lineMask is the mask of a row or column across the strip. The line that starts at lastLine is the
// outermost to contain a rescuer or the princess; the next line, which starts at removedLine, is removed.
//
// A path that goes beyond the last line must return to it, which takes at least two more steps than moving along that
// line. So the detour is never faster if the line's passable cells are contiguous and include at most two guards.
func (g *grid) truncateStrip(lineMask uint64, lastLine, removedLine point) bool {
	index, bit := g.locateBit(lastLine)
	t := &g.tiles[index]
	passableCells := bit * lineMask & t.unvisitedCells
	runCount := bits.OnesCount64(passableCells &^ (passableCells<<1 | passableCells<<8))
	guardCount := bits.OnesCount64(passableCells &^ t.unguardedCells)
	if runCount > 1 || guardCount > 2 {
		return false
	}
	index, bit = g.locateBit(removedLine)
	g.tiles[index].unvisitedCells &^= bit * lineMask
	return true
}

// pruneToMonotonePath searches for a monotone path from start, the nearest rescuer: a path without
// guards whose every step reduces the Manhattan distance to goal. No path from any rescuer is faster,
// so if one exists, the tiles that this search did not visit are removed.
//
// It is a depth-first search that prefers the axis with the greater remaining distance, which keeps
// both axes available for avoiding obstacles. It rarely backtracks where walls and guards are sparse,
// so it aborts after too many backtracks. A failure then costs little relative to the BFS.
func (s *solver) pruneToMonotonePath(start, goal point) bool {
	// tryVisit stores the visited set in exitMask, which is not yet in use.
	tryVisit := func(p point) bool {
		index, bit := s.locateBit(p)
		t := &s.tiles[index]
		newCell := bit & t.unvisitedCells & t.unguardedCells &^ t.exitMask
		t.exitMask |= newCell
		return newCell != 0
	}
	rowDelta := cmp.Compare(goal.row, start.row)
	colDelta := cmp.Compare(goal.col, start.col)
	tryVisit(start)
	s.dfsStack = append(s.dfsStack[:0], start)
	backtrackCount := 0
	for p := start; p != goal; p = s.dfsStack[len(s.dfsStack)-1] {
		rowDistance := abs(goal.row - p.row)
		colDistance := abs(goal.col - p.col)
		preferredPoint := point{p.row + rowDelta, p.col}
		fallbackPoint := point{p.row, p.col + colDelta}
		if rowDistance < colDistance {
			preferredPoint, fallbackPoint = fallbackPoint, preferredPoint
		}
		switch depth := len(s.dfsStack) - 1; {
		case tryVisit(preferredPoint):
			s.dfsStack = append(s.dfsStack, preferredPoint)
		case min(rowDistance, colDistance) > 0 && tryVisit(fallbackPoint):
			s.dfsStack = append(s.dfsStack, fallbackPoint)
		case depth == 0 || backtrackCount > 8+depth/2:
			return false
		default:
			backtrackCount++
			s.dfsStack = s.dfsStack[:depth]
		}
	}
	for i := range s.tiles {
		t := &s.tiles[i]
		if t.exitMask == 0 {
			t.unvisitedCells = t.frontier // the tile may contain other rescuers
		}
	}
	return true
}

func abs(n int) int { return max(n, -n) }
