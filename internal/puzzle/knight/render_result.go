package knight

import (
	"math/bits"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/render"
	"knightpath/internal/scratch"
	"knightpath/internal/text"
)

func (s *solver) explainPath(detail board.Detail, result *board.Result) {
	for _, sq := range s.path {
		result.Path = append(result.Path, sq.toPoint())
	}
	_, capturedSet := s.replayPath()
	result.CaptureSteps = append(result.CaptureSteps, s.captureSteps...)
	if detail >= board.WithThreats {
		s.initFlags(s.allPieces, 0, result)
		finalSafeSquares := s.computeSafeSquares(nil, s.boardMask, s.allPieces&^capturedSet)
		s.flagSquares(result.Flags, finalSafeSquares, s.safeSquares, board.Freed)
	}
}

func (s *solver) explainAttackedStart(detail board.Detail, result *board.Result) {
	attackers := s.findAttackers(s.pieces[startIndex].address, s.allPieces)
	s.writePieceList(result.Reason.Str("the start is attacked by "), attackers)
	if detail >= board.WithFlags {
		s.initFlags(s.allPieces, attackers, result)
	}
}

// explainNoPath must follow a floodFill that removed the captured pieces and did not reach the king.
func (s *solver) explainNoPath(capturedSet pieceSet, detail board.Detail, result *board.Result) {
	remainingSet := s.allPieces &^ capturedSet
	var blockers pieceSet
	areAllAttacked := true
	for _, offset := range knightOffsets {
		if sq := s.pieces[s.kingIndex].add(offset); s.contains(sq) {
			attackers := s.findAttackers(s.locateBit(sq), remainingSet)
			blockers |= attackers
			areAllAttacked = areAllAttacked && attackers != 0
		}
	}
	// blockers is never empty: on every board where knight moves alone cannot connect the start to
	// the king, the king attacks the start.
	reason := &result.Reason
	if areAllAttacked {
		s.writePieceList(reason.Str("every last jump to the king is guarded by "), blockers)
		reason.Str(", which can never be taken")
	} else {
		boundaryAttackers := s.findBoundaryAttackers(remainingSet)
		s.writePieceList(reason.Str("the knight is fenced in: every further move is attacked by "), boundaryAttackers)
		reason.Str(", which it cannot take from the squares it can reach")
		if otherBlockers := blockers &^ boundaryAttackers; otherBlockers != 0 {
			s.writePieceList(reason.Str("; some last jumps to the king are also guarded for good by "), otherBlockers)
		}
		blockers |= boundaryAttackers
	}
	if detail >= board.WithFlags {
		s.initFlags(remainingSet, blockers, result)
		s.flagSquares(result.Flags, s.baseSafeSquares, s.bfs.unvisited, board.Reached)
	}
}

// findBoundaryAttackers returns the remaining pieces that attack a square one move from the flood-filled region.
func (s *solver) findBoundaryAttackers(remainingSet pieceSet) (matches pieceSet) {
	unvisited := s.bfs.unvisited
	for color := range 2 {
		bfs := &s.boundaryBFS
		bfs.reset(s.boardMask)
		for i := range bfs.frontier {
			bfs.frontier[i] = s.baseSafeSquares[color*s.planeWordCount+i] &^ unvisited[color*s.planeWordCount+i]
		}
		bfs.activeRange = wordRange{1, s.planeWordCount - 1}
		s.advanceBFS(bfs, color)
		for pieces := remainingSet &^ matches; pieces != 0; pieces = pieces.clearLowestBit() {
			attacker := &s.pieces[pieces.findLowestBit()]
			for i, attackWord := range attacker.attackedSquares[(color^1)*s.planeWordCount:][:s.planeWordCount] {
				if attackWord&bfs.frontier[i] != 0 {
					matches |= pieces & -pieces
				}
			}
		}
	}
	return matches
}

// writePieceList appends a list such as "A, B and C".
func (s *solver) writePieceList(out *text.Buffer, pieces pieceSet) {
	for ; pieces != 0; pieces = pieces.clearLowestBit() {
		render.WritePiece(out, s.board, s.pieces[pieces.findLowestBit()].toPoint())
		switch unwrittenCount := pieces.popCount() - 1; {
		case unwrittenCount > 1:
			out.Str(", ")
		case unwrittenCount == 1:
			out.Str(" and ")
		}
	}
}

// initFlags flags the blockers and the squares that the remaining pieces attack. The others are left in s.safeSquares.
func (s *solver) initFlags(remainingSet, blockers pieceSet, result *board.Result) {
	result.Flags = scratch.ResizeZeroed(result.Flags, len(s.board.Cells))
	s.safeSquares = s.computeSafeSquares(s.safeSquares, s.boardMask, remainingSet)
	s.flagSquares(result.Flags, s.boardMask, s.safeSquares, board.Attacked)
	for ; blockers != 0; blockers = blockers.clearLowestBit() {
		sq := s.pieces[blockers.findLowestBit()].square
		result.Flags[s.board.Index(sq.row, sq.col)] |= board.Blocker
	}
}

// flagSquares sets flag for each square of includedSquares &^ excludedSquares; it is the inverse of locateBit.
func (s *solver) flagSquares(flags []board.CellFlags, includedSquares, excludedSquares bitboard, flag board.CellFlags) {
	for wordIndex := range includedSquares {
		squares := includedSquares[wordIndex] &^ excludedSquares[wordIndex]
		if squares == 0 {
			continue
		}
		color := wordIndex / s.planeWordCount
		planeOffset := wordIndex%s.planeWordCount - 1
		upperRow := planeOffset % s.stride * 2
		firstCol := planeOffset/s.stride*stripWidth - marginBits
		for ; squares != 0; squares &= squares - 1 {
			col := firstCol + bits.TrailingZeros64(squares)
			flags[(upperRow+(col+color)&1)*s.side+col] |= flag
		}
	}
}
