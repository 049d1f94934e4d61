package rescue

// Bitboards: the grid as 8x8 tiles, and the shifts that compute the neighbors of a set of cells. A
// board's chars become tiles by SWAR (SIMD within a register), in bands of eight rows.

import (
	"encoding/binary"
	"math/bits"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/scratch"
)

// A tile is 8x8 cells, with each set of cells as a bitboard: bit i of byte j is the cell at row i, column j.
type tile struct {
	tileState
	exitMask         uint64 // edge cells that may have an unvisited neighbor in an adjacent tile
	oppositeFrontier uint64 // the frontier of the inactive BFS
}

// A tileState is the part of a tile that changes at every step. It is small enough to stay in registers.
type tileState struct {
	unvisitedCells uint64 // not a wall, and not yet expanded by either BFS
	unguardedCells uint64 // cells without a live guard
	frontier       uint64 // the frontier of the active BFS; a subset of unvisitedCells
}

// getReadyCells returns the cells that the next step expands. The other frontier cells have a guard to kill.
func (s tileState) getReadyCells() uint64 { return s.frontier & s.unguardedCells }

// computeNextState returns s one step later, ignoring other tiles.
func (s tileState) computeNextState() tileState {
	unvisitedCells, frontier := expandFrontier(s.unvisitedCells, s.frontier, s.getReadyCells())
	return tileState{unvisitedCells, s.unguardedCells | s.frontier, frontier}
}

// expandFrontier returns unvisitedCells and frontier after expanding readyCells, a subset of frontier.
func expandFrontier(unvisitedCells, frontier, readyCells uint64) (uint64, uint64) {
	unvisitedCells ^= readyCells
	return unvisitedCells, (frontier | expandWithinTile(readyCells)) & unvisitedCells
}

type tileCells struct {
	index int
	cells uint64
}

const (
	leftColumn  = 0xFF
	topRow      = 0x0101010101010101
	bottomRow   = topRow << 7
	cornerCells = 0x8100000000000081 // each is adjacent to two other tiles
)

// expandWithinTile returns the neighbors of cells within their own tile.
func expandWithinTile(cells uint64) uint64 {
	horizontalNeighbors := cells<<8 | cells>>8
	verticalNeighbors := (cells>>1)&^bottomRow | (cells&^bottomRow)<<1
	return horizontalNeighbors | verticalNeighbors
}

// These functions return the neighbors of cells in the adjacent tile in each direction.
func shiftToLeftTile(cells uint64) uint64  { return cells << 56 }
func shiftToRightTile(cells uint64) uint64 { return cells >> 56 }
func shiftToUpperTile(cells uint64) uint64 { return cells & topRow << 7 }
func shiftToLowerTile(cells uint64) uint64 { return cells >> 7 & topRow }

// computeExitMask returns the cells of a tile that have an unvisited neighbor in one of the four adjacent tiles.
func computeExitMask(left, right, above, below *tile) uint64 {
	return shiftToRightTile(left.unvisitedCells) | shiftToLeftTile(right.unvisitedCells) |
		shiftToLowerTile(above.unvisitedCells) | shiftToUpperTile(below.unvisitedCells)
}

// A grid is a board split into tiles. It is padded with all-wall sentinel tiles: one row above, one
// row below and one tile at the end of each row. So every board tile has four neighbors.
type grid struct {
	tiles  []tile
	stride int // tiles per row, including the sentinel
}

// A point is a board.Point with int coordinates, for arithmetic.
type point struct{ row, col int }

// addBitOffset returns the point of the lowest set bit of cells, in the tile whose top left cell is p.
func (p point) addBitOffset(cells uint64) point {
	bit := bits.TrailingZeros64(cells)
	return point{p.row + bit&7, p.col + bit>>3}
}

// locateBit returns the tile index and bit mask of p, which may be one cell outside the board.
func (g *grid) locateBit(p point) (index int, bit uint64) {
	return (p.row>>3+1)*g.stride + p.col>>3, 1 << (p.col&7*8 + p.row&7)
}

// locatePoint is the inverse of locateBit, for the lowest set bit of cells.
func (g *grid) locatePoint(index int, cells uint64) point {
	tileOrigin := point{(index/g.stride - 1) * 8, index % g.stride * 8}
	return tileOrigin.addBitOffset(cells)
}

// initExitMasks sets the exitMask of every tile. Visiting cells later only makes some exits redundant.
func (g *grid) initExitMasks() {
	tileCount := len(g.tiles) - 2*g.stride - 1 // excludes the sentinel rows and the last sentinel tile
	tiles := g.tiles[g.stride:][:tileCount]
	leftTiles := g.tiles[g.stride-1:][:tileCount]
	rightTiles := g.tiles[g.stride+1:][:tileCount]
	upperTiles := g.tiles[:tileCount]
	lowerTiles := g.tiles[2*g.stride:][:tileCount]
	for i := range tiles {
		tiles[i].exitMask = computeExitMask(&leftTiles[i], &rightTiles[i], &upperTiles[i], &lowerTiles[i])
	}
}

// loadBoard splits b into tiles, with the rescuers as the active frontier and the princess as the
// inactive one. It leaves every exitMask zero.
func (s *solver) loadBoard(b *board.Board, needsPath bool) {
	tilesPerRow := (b.Cols + 7) >> 3
	s.stride = tilesPerRow + 1
	s.tiles = scratch.ResizeZeroed(s.tiles, ((b.Rows+7)>>3+2)*s.stride)
	s.crossings = scratch.Resize(s.crossings, len(s.tiles))
	s.activeBFS.reset(len(s.tiles), false, needsPath)
	s.inactiveBFS.reset(len(s.tiles), true, needsPath)

	bandSize := 7*b.Cols + 8*tilesPerRow // a band's last tile reads past the end of each row
	colMask := ^uint64(0) >> (-b.Cols & 7 * 8)
	for row := 0; row < b.Rows; row += 8 {
		band := b.Cells[row*b.Cols:]
		if len(band) < bandSize {
			s.bandBuffer = scratch.Resize(s.bandBuffer, bandSize)
			copy(s.bandBuffer, band)
			band = s.bandBuffer
		}
		firstTile := (row>>3 + 1) * s.stride
		tiles := s.tiles[firstTile : firstTile+tilesPerRow]
		rowMask := topRow * (uint64(1)<<min(b.Rows-row, 8) - 1)
		hasEndpoints := loadBand(tiles, band, b.Cols, rowMask)
		tiles[tilesPerRow-1].unvisitedCells &= colMask
		if hasEndpoints {
			s.initFrontiers(firstTile, tiles, band, b.Cols)
		}
	}
}

// loadBand fills a row of tiles from eight rows of chars. It puts all endpoints (the rescuers and the
// princess) in frontier, and reports whether it found any. Endpoints read from outside the board are
// also in frontier, but not in unvisitedCells.
func loadBand(tiles []tile, band []byte, cols int, rowMask uint64) (hasEndpoints bool) {
	// One addition classifies eight chars, with no carry between bytes:
	//
	//	char              @  .  #  x  r  a
	//	plus 0x63, bit 2  0  0  1  0  1  1
	//	plus 0x63, bit 6  0  0  0  1  1  1
	//
	// So four rows pack into one word, with their walls in the low nibble of each byte, their guards in
	// the high nibble, and their endpoints in both.
	const (
		offset     = topRow * 0x63
		classBits  = topRow * 0x44
		lowNibbles = topRow * 0x0F
	)
	// Slicing the rows first hoists most bounds checks out of the loop.
	rowLength := 8 * len(tiles)
	getRow := func(i int) []byte { return band[i*cols : i*cols+rowLength : i*cols+rowLength] }
	r0, r1, r2, r3 := getRow(0), getRow(1), getRow(2), getRow(3)
	r4, r5, r6, r7 := getRow(4), getRow(5), getRow(6), getRow(7)
	var endpoints uint64
	for i := range tiles {
		classifyRow := func(getRow []byte) uint64 {
			return (binary.LittleEndian.Uint64(getRow[8*i:8*i+8]) + offset) & classBits
		}
		upperRows := (classifyRow(r0)+2*classifyRow(r1))>>2 + classifyRow(r2) + 2*classifyRow(r3)
		lowerRows := (classifyRow(r4)+2*classifyRow(r5))>>2 + classifyRow(r6) + 2*classifyRow(r7)
		walls := upperRows&lowNibbles | lowerRows&lowNibbles<<4
		guards := upperRows>>4&lowNibbles | lowerRows&^lowNibbles
		t := &tiles[i]
		t.frontier = walls & guards
		t.unvisitedCells = rowMask & (t.frontier | ^walls)
		t.unguardedCells = t.frontier | ^guards
		endpoints |= t.frontier
	}
	return endpoints != 0
}

// initFrontiers assigns each endpoint of a band, whose tiles start at firstTile, to the frontier of its BFS.
func (s *solver) initFrontiers(firstTile int, tiles []tile, band []byte, cols int) {
	for i := range tiles {
		t := &tiles[i]
		if t.frontier == 0 {
			continue
		}
		t.frontier &= t.unvisitedCells
		for cells := t.frontier; cells != 0; cells &= cells - 1 {
			p := point{0, 8 * i}.addBitOffset(cells)
			isPrincess := uint64(band[p.row*cols+p.col] & 1) // the princess's char is odd, a rescuer's even
			t.oppositeFrontier |= isPrincess * (cells & -cells)
		}
		t.frontier ^= t.oppositeFrontier
		if t.frontier != 0 {
			s.activeBFS.activeTiles = append(s.activeBFS.activeTiles, uint32(firstTile+i))
		}
		if t.oppositeFrontier != 0 {
			s.inactiveBFS.activeTiles = append(s.inactiveBFS.activeTiles, uint32(firstTile+i))
		}
	}
}
