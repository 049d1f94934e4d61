package knight

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/scratch"
)

// A piece is a black piece. Its attack set is constant: a slider defends the first piece on its ray, so
// that piece remains as long as the slider does, and no capture extends a ray.
type piece struct {
	square
	address         bitAddress
	attackedSquares bitboard
	attackRange     wordRange // attackedSquares is zero outside this range
}

// startIndex is the index of the start square in position.pieces, so that every path segment joins two pieces.
const startIndex = maxPieces

// A pieceSet has bit i for position.pieces[i].
type pieceSet uint64

func (p pieceSet) findLowestBit() int       { return bits.TrailingZeros64(uint64(p)) }
func (p pieceSet) clearLowestBit() pieceSet { return p & (p - 1) }
func (p pieceSet) contains(i int) bool      { return p>>(i&63)&1 != 0 }
func (p pieceSet) popCount() int            { return bits.OnesCount64(uint64(p)) }

// A position is a board preprocessed for searching.
type position struct {
	layout
	board         *board.Board
	pieces        [startIndex + 1]piece // indexes [0, pieceCount) and startIndex are valid
	pieceCount    int
	kingIndex     int
	piecesByChar  [32]pieceSet // indexed by char%32
	piecesByColor [2]pieceSet  // indexed by square color; includes startIndex
	allPieces     pieceSet
	// capturableSet excludes the king, whose capture ends the game, and black knights, which attack
	// every square from which they could be captured.
	capturableSet pieceSet
	attackStorage []uint64 // backs each piece's attackedSquares
}

func (p *position) loadBoard(b *board.Board) {
	p.resize(b.Rows)
	p.board = b
	p.pieceCount = 0
	clear(p.piecesByChar[:])
	clear(p.piecesByColor[:])
	for offset := 0; offset < len(b.Cells); offset += 64 {
		for occupancy := computeOccupancy(b.Cells[offset:]); occupancy != 0; occupancy &= occupancy - 1 {
			p.addPiece(offset + bits.TrailingZeros64(occupancy))
		}
	}
	p.kingIndex = p.getPieces(king).findLowestBit()
	p.allPieces = 1<<p.pieceCount - 1
	p.capturableSet = p.allPieces &^ p.getPieces(king) &^ p.getPieces(blackKnight)

	wordCount := len(p.boardMask)
	p.attackStorage = scratch.ResizeZeroed(p.attackStorage, p.pieceCount*wordCount)
	for i := range attackPatterns {
		for pieces := p.getPieces(attackPatterns[i].char); pieces != 0; pieces = pieces.clearLowestBit() {
			attacker := &p.pieces[pieces.findLowestBit()]
			attacker.attackedSquares = p.attackStorage[pieces.findLowestBit()*wordCount:][:wordCount]
			p.computeAttacks(&attackPatterns[i], attacker)
		}
	}
}

func (p *position) addPiece(cell int) {
	char := p.board.Cells[cell]
	i := startIndex
	if char != whiteKnight {
		i = p.pieceCount
		p.pieceCount++
	}
	newPiece := &p.pieces[i]
	newPiece.row, newPiece.col = p.board.Locate(cell)
	newPiece.address = p.locateBit(newPiece.square)
	p.piecesByChar[char%32] |= 1 << (i & 63)
	p.piecesByColor[newPiece.getColor()] |= 1 << (i & 63)
}

func (p *position) getPieces(char byte) pieceSet { return p.piecesByChar[char%32] }

// computeOccupancy returns a bit for each of the first 64 cells, set if the cell is not empty.
func computeOccupancy(cells []byte) (occupancy uint64) {
	// SWAR: bit 6 is set in uppercase letters and clear in '.'. The multiplication gathers that bit
	// of eight bytes into the top byte.
	const bit6, gatherMultiplier = 0x4040404040404040, 0x0102040810204080 >> 6
	cells = cells[:min(len(cells), 64)]
	offset := 0
	for ; offset+8 <= len(cells); offset += 8 {
		occupancy |= binary.LittleEndian.Uint64(cells[offset:offset+8]) & bit6 * gatherMultiplier >> 56 << (offset & 63)
	}
	for ; offset < len(cells); offset++ {
		occupancy |= uint64(cells[offset]>>6) << (offset & 63)
	}
	return occupancy
}

// computeAttacks sets attacker.attackedSquares and attacker.attackRange. Any black piece blocks a ray,
// and is itself defended; the white knight does not block, as it will move away.
func (p *position) computeAttacks(pattern *attackPattern, attacker *piece) {
	attacks := attacker.attackedSquares
	attacker.attackRange = wordRange{0, len(attacks)}
	if pattern.isSlider {
		for _, offset := range pattern.offsets {
			for sq := attacker.add(offset); p.contains(sq); sq = sq.add(offset) {
				attacks.setBit(p.locateBit(sq))
				if char := p.getChar(sq); char != empty && char != whiteKnight {
					break
				}
			}
		}
		return
	}
	attackRange := emptyRange
	for _, offset := range pattern.offsets {
		// An offset outside the board maps to the padding, where no square is ever safe.
		target := p.locateBit(attacker.add(offset))
		attacks.setBit(target)
		attackRange = attackRange.includeWord(target.word)
	}
	attacker.attackRange = attackRange
}

func (p *position) getChar(sq square) byte { return p.board.Cells[sq.row*p.side+sq.col] }

func (p *position) findAttackers(target bitAddress, candidates pieceSet) (matches pieceSet) {
	for ; candidates != 0; candidates = candidates.clearLowestBit() {
		if p.pieces[candidates.findLowestBit()].attackedSquares.hasBit(target) {
			matches |= candidates & -candidates
		}
	}
	return matches
}

// findPiecesOn returns the candidates whose own square is in squares.
func (p *position) findPiecesOn(squares bitboard, candidates pieceSet) (matches pieceSet) {
	for ; candidates != 0; candidates = candidates.clearLowestBit() {
		if squares.hasBit(p.pieces[candidates.findLowestBit()].address) {
			matches |= candidates & -candidates
		}
	}
	return matches
}

// clearAttackedBits removes from safeSquares the squares that the remaining pieces attack, except the
// king's square: the king may be captured while defended.
func (p *position) clearAttackedBits(safeSquares bitboard, remainingSet pieceSet) {
	for ; remainingSet != 0; remainingSet = remainingSet.clearLowestBit() {
		attacker := &p.pieces[remainingSet.findLowestBit()]
		attacks := attacker.attackedSquares[attacker.attackRange.start:attacker.attackRange.end]
		safeWords := safeSquares[attacker.attackRange.start:][:len(attacks)]
		for i, attackWord := range attacks {
			safeWords[i] &^= attackWord
		}
	}
	safeSquares.setBit(p.pieces[p.kingIndex].address)
}

// computeSafeSquares returns safeSquares without the squares that remainingSet attacks. It reuses buffer.
func (p *position) computeSafeSquares(buffer, safeSquares bitboard, remainingSet pieceSet) bitboard {
	buffer = append(buffer[:0], safeSquares...)
	p.clearAttackedBits(buffer, remainingSet)
	return buffer
}

// isStartAttacked casts rays from the white knight to find a piece that attacks it. That decides
// most small boards, at a fraction of the cost of loadBoard.
func isStartAttacked(b *board.Board) bool {
	var start square
	start.row, start.col = b.Locate(b.Find(whiteKnight, 0))
	for i := range attackRays {
		ray := &attackRays[i]
		attackerMask := ray.adjacentMask
		for sq := start.add(ray.offset); attackerMask != 0 && b.Contains(sq.row, sq.col); sq = sq.add(ray.offset) {
			char := b.Cells[b.Index(sq.row, sq.col)]
			if attackerMask>>(char%32)&1 != 0 {
				return true
			}
			if char != empty {
				break
			}
			attackerMask = ray.sliderMask
		}
	}
	return false
}

// An attackRay is a direction from a square. Its masks have bit char%32 set for each piece type
// that attacks the square from that direction.
type attackRay struct {
	offset       square
	adjacentMask uint32 // attackers at one offset
	sliderMask   uint32 // attackers at two or more offsets
}

// attackRays is the inverse of attackPatterns: the rays as seen from the attacked square.
var attackRays = func() (rays [16]attackRay) {
	for i, offset := range slices.Concat(directions, knightOffsets) {
		rays[i].offset = square{-offset.row, -offset.col}
		for _, pattern := range attackPatterns {
			if !slices.Contains(pattern.offsets, offset) {
				continue
			}
			rays[i].adjacentMask |= 1 << (pattern.char % 32)
			if pattern.isSlider {
				rays[i].sliderMask |= 1 << (pattern.char % 32)
			}
		}
	}
	return rays
}()
