package knight

import (
	"math/rand/v2"
	"sync"

	"knightpath/internal/puzzle/board"
)

// Stochastic hill climbing: move one random piece at a time, and keep each move that does not lower the fitness.

// An objective configures the hill climb for one kind of board.
type objective struct {
	useOppositeCorners bool // the white knight and the king stay in opposite corners
	clusterNearKing    bool // the king is near a corner, and most pieces are near the king
	useAllPieces       bool // use as many of the allowed pieces as fit
	// fitnessFunc returns a non-negative score for a loaded board with a safe start.
	fitnessFunc func(c *candidate) int
}

// A candidate is a board that is being optimized.
type candidate struct {
	objective
	solver
	rng         *rand.Rand
	corner      square   // the king's corner, with useOppositeCorners or clusterNearKing
	squares     []square // of the king, the white knight, then the other pieces
	bestFitness int      // of the last accepted board
}

// candidatePool reuses the buffers of a solver across generated boards.
var candidatePool = sync.Pool{New: func() any { return new(candidate) }}

func (o objective) fillBoard(rng *rand.Rand, b *board.Board, pieces string) {
	c := candidatePool.Get().(*candidate)
	defer candidatePool.Put(c)
	c.objective = o
	c.rng = rng
	c.board = b
	c.placePieces(pieces)
	if o.fitnessFunc != nil {
		c.runHillClimb()
	}
}

// placePieces places a random subset of pieces on the empty board.
func (c *candidate) placePieces(pieces string) {
	side := c.board.Rows
	pieceChars := []byte(pieces)
	c.rng.Shuffle(len(pieceChars), func(i, j int) { pieceChars[i], pieceChars[j] = pieceChars[j], pieceChars[i] })
	pieceCount := min(len(pieceChars), side*side/4, 2*side-3)
	if !c.useAllPieces && pieceCount > 1 && c.rng.IntN(3) > 0 {
		pieceCount -= c.rng.IntN(pieceCount*2/3 + 1)
	}
	c.corner = square{c.rng.IntN(2) * (side - 1), c.rng.IntN(2) * (side - 1)}
	c.squares = c.squares[:0]
	for i, char := range append([]byte{king, whiteKnight}, pieceChars[:pieceCount]...) {
		c.squares = append(c.squares, c.pickEmptySquare(i))
		*c.getCell(c.squares[i]) = char
	}
}

// runHillClimb moves pieces until the fitness is maxFitness or the iteration limit is reached.
func (c *candidate) runHillClimb() {
	remainingIterations := 600
	if c.useAllPieces { // these objectives have no maximum fitness, and a small board has few arrangements
		remainingIterations = min(c.board.Rows, 16) * len(c.squares)
	}
	c.bestFitness = -maxPieces // disables the early return in the first evaluateFitness
	c.bestFitness = c.evaluateFitness()
	for ; c.bestFitness != maxFitness && remainingIterations > 0; remainingIterations-- {
		i := c.rng.IntN(len(c.squares))
		from := c.squares[i]
		c.movePiece(i, c.pickEmptySquare(i))
		if fitness := c.evaluateFitness(); fitness >= c.bestFitness {
			c.bestFitness = fitness
		} else {
			c.movePiece(i, from)
		}
	}
}

// evaluateFitness extends fitnessFunc to any board: each piece that attacks the start counts -1.
func (c *candidate) evaluateFitness() int {
	if c.bestFitness >= 0 && isStartAttacked(c.board) {
		return -1
	}
	c.loadBoard(c.board)
	if attackers := c.findAttackers(c.pieces[startIndex].address, c.allPieces); attackers != 0 {
		return -attackers.popCount()
	}
	return c.fitnessFunc(c)
}

// pickEmptySquare returns a random empty square for piece i of c.squares.
func (c *candidate) pickEmptySquare(i int) square {
	side := c.board.Rows
	for attempt := 0; ; attempt++ {
		sq := square{c.rng.IntN(side), c.rng.IntN(side)}
		switch {
		case c.useOppositeCorners && i == 0:
			return c.corner
		case c.useOppositeCorners && i == 1:
			return square{side - 1 - c.corner.row, side - 1 - c.corner.col}
		case c.clusterNearKing && i == 0 && attempt < 20:
			sq = c.pickNearbySquare(c.corner, 1)
		case c.clusterNearKing && i > 1 && c.rng.IntN(3) > 0:
			sq = c.pickNearbySquare(c.squares[c.rng.IntN(2)*c.rng.IntN(i)], 4) // the king, half the time
		}
		if c.board.Contains(sq.row, sq.col) && *c.getCell(sq) == empty {
			return sq
		}
	}
}

func (c *candidate) pickNearbySquare(center square, radius int) square {
	return center.add(square{c.rng.IntN(2*radius+1) - radius, c.rng.IntN(2*radius+1) - radius})
}

func (c *candidate) movePiece(i int, to square) {
	source, target := c.getCell(c.squares[i]), c.getCell(to)
	*source, *target = *target, *source
	c.squares[i] = to
}

func (c *candidate) getCell(sq square) *byte { return &c.board.Cells[c.board.Index(sq.row, sq.col)] }
