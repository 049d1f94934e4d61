package knight

import "knightpath/internal/scratch"

// reconstructPath sets s.path to the best path of the search. Layers store only their entries, so it
// recomputes each segment between two captures with a backward BFS, starting at the king. No segment
// passes through an uncaptured piece of avoidedSet, so each has the length that searchLayer found.
func (s *solver) reconstructPath(avoidedSet pieceSet) {
	distance := s.bestDistance
	s.path = scratch.Resize(s.path, distance+1)
	s.path[distance] = s.pieces[s.kingIndex].square
	for capturedSet := s.bestCapturedSet; distance > 0; {
		entry := s.reconstructSegment(capturedSet, avoidedSet, distance)
		capturedSet &^= 1 << entry.pieceIndex
		distance = int(entry.distance)
	}
}

// reconstructSegment fills in the path within one layer up to s.path[endMove], which is already
// set, and returns the entry at which the segment starts.
func (s *solver) reconstructSegment(capturedSet, avoidedSet pieceSet, endMove int) layerEntry {
	entry := s.runBackwardBFS(capturedSet, avoidedSet, endMove)
	s.path[entry.distance] = s.pieces[entry.pieceIndex].square

	// Among equally short moves, prefer one that is safe on the real board.
	s.safeSquares = s.computeSafeSquares(s.safeSquares, s.baseSafeSquares, s.capturableSet&^capturedSet)
	for move := int(entry.distance) + 1; move < endMove; move++ {
		for _, offset := range knightOffsets {
			nextSquare := s.path[move-1].add(offset)
			if !s.contains(nextSquare) || !s.isInLevel(endMove-move, nextSquare) {
				continue
			}
			s.path[move] = nextSquare
			if s.safeSquares.hasBit(s.locateBit(nextSquare)) {
				break
			}
		}
	}
	return entry
}

// runBackwardBFS searches a layer from s.path[endMove] until it reaches an entry whose distance
// plus the BFS level equals endMove. It stores each frontier in s.levels.
func (s *solver) runBackwardBFS(capturedSet, avoidedSet pieceSet, endMove int) layerEntry {
	target := s.path[endMove]
	firstEntry := s.layers.list[*s.layers.findSlot(capturedSet)].firstEntry
	bfs := s.startLayerBFS(capturedSet)
	for pieces := avoidedSet &^ capturedSet; pieces != 0; pieces = pieces.clearLowestBit() {
		address := s.pieces[pieces.findLowestBit()].address
		bfs.unvisited[address.word] &^= address.mask
	}
	s.addToFrontier(bfs, s.locateBit(target))
	maxLevel := endMove - int(s.layers.entries[firstEntry].distance)
	s.levels = scratch.Resize(s.levels, (maxLevel+1)*s.planeWordCount)
	for level := 0; ; level++ {
		copy(s.levels[level*s.planeWordCount:], bfs.frontier)
		for entryIndex := firstEntry; entryIndex != 0; entryIndex = s.layers.entries[entryIndex].nextEntry {
			entry := s.layers.entries[entryIndex]
			if int(entry.distance)+level == endMove && s.isInLevel(level, s.pieces[entry.pieceIndex].square) {
				return entry
			}
		}
		s.advanceBFS(bfs, (target.getColor()+level)&1)
	}
}

// isInLevel reports whether sq is in the given level of the latest runBackwardBFS. sq must have that level's color.
func (s *solver) isInLevel(level int, sq square) bool {
	address := s.locateBit(sq)
	return s.levels[(level-sq.getColor())*s.planeWordCount+address.word]&address.mask != 0
}

// replayPath simulates s.path on the real board, and sets s.captureSteps. It returns the capturable
// pieces that attack the path, and those that it captures.
func (s *solver) replayPath() (pathAttackers, capturedSet pieceSet) {
	s.captureSteps = s.captureSteps[:0]
	for move := 1; move < len(s.path)-1; move++ {
		sq := s.path[move]
		pathAttackers |= s.findAttackers(s.locateBit(sq), s.capturableSet&^capturedSet)
		pieces := s.getPieces(s.getChar(sq)) & s.capturableSet &^ capturedSet
		for ; pieces != 0; pieces = pieces.clearLowestBit() {
			if i := pieces.findLowestBit(); s.pieces[i].square == sq {
				capturedSet |= 1 << i
				s.captureSteps = append(s.captureSteps, int32(move))
			}
		}
	}
	return pathAttackers, capturedSet
}
