package knight

import (
	"math"

	"knightpath/internal/scratch"
)

// Bit-parallel BFS on bitboards. The knight's graph is bipartite: each move changes the square color, so a
// BFS frontier has one color. In two adjacent rows the squares of one color are in different columns, so
// one word holds both rows, with a bit for each column. A colorPlane is such words for the whole board.
//
// Columns use bits 2 to 61. A wider board is split into vertical strips, which are consecutive in the
// plane. The two margin bits at each end of a word receive the adjacent strip's outer columns before
// each move. A zero word pads every strip, so a square up to two steps outside the board also has a bit.
const (
	stripWidth = 60
	marginBits = 2
)

// A colorPlane is a set of squares of one color.
type colorPlane []uint64

// A bitboard is a set of squares: the plane of color 0, then that of color 1.
type bitboard []uint64

// A bitAddress is the word index and bit mask of a square in a bitboard.
type bitAddress struct {
	word int
	mask uint64
}

func (b bitboard) hasBit(address bitAddress) bool { return b[address.word]&address.mask != 0 }
func (b bitboard) setBit(address bitAddress)      { b[address.word] |= address.mask }

// A wordRange is the half-open range [start, end) of word indexes.
type wordRange struct{ start, end int }

var emptyRange = wordRange{math.MaxInt32, 0}

func (r wordRange) isEmpty() bool { return r.start >= r.end }
func (r wordRange) includeWord(word int) wordRange {
	return wordRange{min(r.start, word), max(r.end, word+1)}
}

// A layout maps the squares of one board size to bits.
type layout struct {
	side           int
	stride         int      // words from one strip to the next
	planeWordCount int      // the length of a colorPlane
	boardMask      bitboard // every square
}

func (l *layout) resize(side int) {
	if side == l.side {
		return
	}
	l.side = side
	l.stride = (side+1)/2 + 1
	l.planeWordCount = (side+marginBits+stripWidth-1)/stripWidth*l.stride + 1
	l.boardMask = scratch.ResizeZeroed(l.boardMask, 2*l.planeWordCount)
	for row := range side {
		for col := 0; col < side; col += stripWidth {
			columns := (uint64(1)<<min(side-col, stripWidth) - 1) << marginBits
			word := l.locateBit(square{row, col}).word % l.planeWordCount
			l.boardMask[word+row&1*l.planeWordCount] |= columns & evenColumnMask
			l.boardMask[word+(row+1)&1*l.planeWordCount] |= columns &^ evenColumnMask
		}
	}
}

const evenColumnMask = 0x5555555555555555

func (l *layout) contains(sq square) bool {
	return uint(sq.row) < uint(l.side) && uint(sq.col) < uint(l.side)
}

func (s square) getColor() int { return (s.row + s.col) & 1 }

func (l *layout) locateBit(sq square) bitAddress {
	word := sq.getColor()*l.planeWordCount + sq.row>>1 + 1
	col := sq.col
	for ; col >= stripWidth; col -= stripWidth {
		word += l.stride
	}
	return bitAddress{word, 1 << ((col + marginBits) & 63)}
}

type bfsState struct {
	unvisited   bitboard   // the safe squares not yet visited
	frontier    colorPlane // the squares first visited by the latest move
	activeRange wordRange  // frontier is zero outside this range
	work        int        // not yet added to progress.work
}

func (bfs *bfsState) reset(unvisited bitboard) {
	bfs.unvisited = append(bfs.unvisited[:0], unvisited...)
	bfs.frontier = scratch.ResizeZeroed(bfs.frontier, len(unvisited)/2)
	bfs.activeRange = emptyRange
	bfs.work = 0
}

// addToFrontier visits the square at address, which must have the frontier's color.
func (l *layout) addToFrontier(bfs *bfsState, address bitAddress) {
	bfs.unvisited[address.word] &^= address.mask
	if address.word >= l.planeWordCount {
		address.word -= l.planeWordCount
	}
	bfs.frontier[address.word] |= address.mask
	bfs.activeRange = bfs.activeRange.includeWord(address.word)
}

// advanceBFS advances bfs by one level. color is that of its current frontier.
func (l *layout) advanceBFS(bfs *bfsState, color int) {
	if bfs.activeRange.isEmpty() {
		return
	}
	if l.side > stripWidth {
		l.exchangeMargins(bfs)
	}
	start := max(bfs.activeRange.start-1, 1)
	end := min(bfs.activeRange.end+1, l.planeWordCount-1)
	bfs.work += levelWork + end - start
	frontier := bfs.frontier
	unvisited := bfs.unvisited[(color^1)*l.planeWordCount:][start:end]
	expandFrontier(frontier[start:end+1], unvisited, evenColumnMask<<(color&1))
	for start < end && frontier[start] == 0 {
		start++
	}
	for start < end && frontier[end-1] == 0 {
		end--
	}
	bfs.activeRange = wordRange{start, end}
	if start == end {
		bfs.activeRange = emptyRange
	}
}

// expandFrontier replaces frontier by the unvisited squares one knight move away, and marks them visited.
// frontier has one more word than unvisited. upperRowMask selects the bits of the upper row of a pair.
func expandFrontier(frontier colorPlane, unvisited []uint64, upperRowMask uint64) {
	followingWords := frontier[1:][:len(unvisited)]
	frontier = frontier[:len(unvisited)]
	previousWord := uint64(0)
	currentWord := frontier[0]
	for i, unvisitedWord := range unvisited {
		nextWord := followingWords[i]
		twoRowsAway := previousWord | nextWord
		// The lower row of previousWord and the upper row of nextWord are one row away.
		oneRowAway := currentWord | (previousWord ^ (previousWord^nextWord)&upperRowMask)
		reachedWord := (twoRowsAway<<1 | twoRowsAway>>1 | oneRowAway<<2 | oneRowAway>>2) & unvisitedWord
		frontier[i] = reachedWord
		unvisited[i] = unvisitedWord ^ reachedWord
		previousWord, currentWord = currentWord, nextWord
	}
}

// exchangeMargins copies the two outer columns of each strip into its neighbor's margin (a halo exchange).
func (l *layout) exchangeMargins(bfs *bfsState) {
	const leftEdge, rightEdge = 3 << marginBits, 3 << stripWidth
	frontier := bfs.frontier
	activeRange := bfs.activeRange
	for i := bfs.activeRange.start; i < bfs.activeRange.end; i++ {
		if frontier[i]&(leftEdge|rightEdge) == 0 {
			continue
		}
		if leftIndex := i - l.stride; leftIndex > 0 {
			frontier[leftIndex] |= frontier[i] & leftEdge << stripWidth
			activeRange = activeRange.includeWord(leftIndex)
		}
		if rightIndex := i + l.stride; rightIndex < len(frontier) {
			frontier[rightIndex] |= frontier[i] & rightEdge >> stripWidth
			activeRange = activeRange.includeWord(rightIndex)
		}
	}
	bfs.activeRange = activeRange
}
