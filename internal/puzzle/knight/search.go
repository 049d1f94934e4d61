package knight

// Layered BFS: a breadth-first search keyed on the captured set, one set (layer) at a time. A capture adds one
// piece, so discovery order sorts the layers by set size, which is a topological order: all entries of a layer
// are known before it is searched. One bitboard therefore serves every layer, and stays in the CPU cache.

import "knightpath/internal/scratch"

// A layeredSearch is one traversal of the layers. It can be suspended between any two.
type layeredSearch struct {
	trackedSet      pieceSet // the pieces that attack until they are captured
	baseSafeSquares bitboard // the squares that no untracked piece attacks
	layers          layerTable
	nextLayerIndex  int      // index into layers.list
	bestDistance    int      // of the shortest path to the king so far, or unreachable
	bestCapturedSet pieceSet // the captured set of that path
	depthLimit      int      // exclusive; unreachable except in the exact search (see search_portfolio.go)
	searchWork      int      // of this search and of its earlier iterations
}

// startSearch initializes a search with the start layer only. The pieces in removedSet attack nothing.
func (s *solver) startSearch(removedSet, trackedSet pieceSet) {
	s.trackedSet = trackedSet
	s.baseSafeSquares = s.computeSafeSquares(s.baseSafeSquares, s.boardMask, s.allPieces&^removedSet&^trackedSet)
	s.layers.reset()
	s.nextLayerIndex = 1
	s.bestDistance = unreachable
	s.depthLimit = unreachable
}

// searchNextLayer searches the next layer for a path that is shorter than s.bestDistance and at most upperBound.
func (s *solver) searchNextLayer(upperBound int) {
	l := s.layers.list[s.nextLayerIndex]
	s.nextLayerIndex++
	distance := s.searchLayer(l, min(upperBound, s.bestDistance-2, s.depthLimit-2)) // distances have equal parity
	if distance != unreachable {
		s.bestDistance = distance
		s.bestCapturedSet = l.capturedSet
	}
}

// startBFS resets s.bfs with safeSquares unvisited. It adds the work of the previous BFS, and an
// estimate of the work of computing safeSquares.
func (s *solver) startBFS(safeSquares bitboard) *bfsState {
	s.addWork(s.bfs.work + 8*len(safeSquares))
	s.bfs.reset(safeSquares)
	return &s.bfs
}

// startLayerBFS resets s.bfs, and recomputes the attacked squares for capturedSet.
func (s *solver) startLayerBFS(capturedSet pieceSet) *bfsState {
	bfs := s.startBFS(s.baseSafeSquares)
	remainingSet := s.trackedSet &^ capturedSet
	s.clearAttackedBits(bfs.unvisited, remainingSet)
	s.work += max(remainingSet.popCount()-16, 0) * len(bfs.unvisited) // startBFS has counted 16 pieces
	return bfs
}

// searchLayer runs a multi-source BFS in l, where each entry joins the frontier at its own distance.
// It records each capture as an entry of another layer, and returns the distance to the king, or
// unreachable if that exceeds limit. To create fewer layers, it prunes captures that cannot lead to
// a path within limit, and never passes through a tracked piece without capturing it.
func (s *solver) searchLayer(l layer, limit int) int {
	bfs := s.startLayerBFS(l.capturedSet)
	goal := s.pieces[s.kingIndex].address
	nextEntry := l.firstEntry
	targets := s.findPiecesOn(bfs.unvisited, s.trackedSet&^l.capturedSet) // undefended and not yet reached
	for distance := int(s.layers.entries[nextEntry].distance); distance < limit; {
		for nextEntry != 0 && int(s.layers.entries[nextEntry].distance) == distance {
			entry := s.layers.entries[nextEntry]
			if address := s.pieces[entry.pieceIndex].address; bfs.unvisited.hasBit(address) {
				s.addToFrontier(bfs, address)
			}
			nextEntry = entry.nextEntry
		}
		if bfs.activeRange.isEmpty() && nextEntry == 0 {
			break
		}
		color := (s.pieces[startIndex].getColor() + distance) & 1
		s.advanceBFS(bfs, color)
		distance++
		if !bfs.unvisited.hasBit(goal) {
			return distance
		}
		for pieces := targets & s.piecesByColor[color^1]; pieces != 0; pieces = pieces.clearLowestBit() {
			if i := pieces.findLowestBit(); !bfs.unvisited.hasBit(s.pieces[i].address) {
				targets &^= 1 << i
				s.work += entryWork
				if distance+s.estimateDistance(i) <= limit {
					s.layers.addEntry(l.capturedSet|1<<i, i, distance)
				}
				address := s.pieces[i].address
				bfs.frontier[address.word%s.planeWordCount] &^= address.mask
			}
		}
	}
	return unreachable
}

// A layer is the set of search states with one captured set of tracked pieces. Only its entries are stored.
type layer struct {
	capturedSet pieceSet
	firstEntry  listIndex // head of a linked list, sorted by distance
}

// A layerEntry is the earliest capture of one piece that leads into a layer, from the layer without that piece.
type layerEntry struct {
	nextEntry  listIndex
	pieceIndex int32 // or startIndex
	distance   int32
}

// A listIndex is an index into a slice whose element 0 is unused, so that 0 means none.
type listIndex int32

const (
	layerBytes = 16
	entryBytes = 12
	slotBytes  = 4
)

// A layerTable is a hash table of layers, keyed on the captured set, with Fibonacci hashing and
// linear probing. list is in discovery order.
type layerTable struct {
	list    []layer
	entries []layerEntry
	slots   []listIndex // indexes into list; the length is a power of two, and the load factor at most 1/2
}

// reset leaves only the start layer.
func (t *layerTable) reset() {
	t.list = scratch.ResizeZeroed(t.list, 1)
	t.entries = scratch.ResizeZeroed(t.entries, 1)
	t.slots = scratch.ResizeZeroed(t.slots, 4)
	t.addEntry(0, startIndex, 0)
}

// countBytes uses lengths, not capacities, so that the result does not depend on earlier boards.
func (t *layerTable) countBytes() int {
	return len(t.list)*layerBytes + len(t.entries)*entryBytes + len(t.slots)*slotBytes
}

// findSlot returns the slot of the layer for capturedSet, or the empty slot at which to insert it.
func (t *layerTable) findSlot(capturedSet pieceSet) *listIndex {
	for i := int(capturedSet * 0x9E3779B97F4A7C15 >> 36); ; i++ {
		slot := &t.slots[i&(len(t.slots)-1)]
		if *slot == 0 || t.list[*slot].capturedSet == capturedSet {
			return slot
		}
	}
}

// addEntry inserts an entry into the layer for capturedSet, and creates that layer if it does not exist.
func (t *layerTable) addEntry(capturedSet pieceSet, piece, distance int) {
	if 2*len(t.list) > len(t.slots) {
		t.slots = scratch.ResizeZeroed(t.slots, 4*len(t.slots))
		for i := 1; i < len(t.list); i++ {
			*t.findSlot(t.list[i].capturedSet) = listIndex(i)
		}
	}
	slot := t.findSlot(capturedSet)
	if *slot == 0 {
		*slot = listIndex(len(t.list))
		t.list = append(t.list, layer{capturedSet: capturedSet})
	}
	link := &t.list[*slot].firstEntry
	for *link != 0 && int(t.entries[*link].distance) < distance {
		link = &t.entries[*link].nextEntry
	}
	successor := *link
	*link = listIndex(len(t.entries)) // before append, which may reallocate what link points into
	t.entries = append(t.entries, layerEntry{successor, int32(piece), int32(distance)})
}
