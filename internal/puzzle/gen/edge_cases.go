package gen

import (
	"slices"
	"strings"

	"knightpath/internal/puzzle/board"
)

// ListEdgeCases returns the boards of the puzzle's edge cases that the statement allows, in order.
func (g *Generator) ListEdgeCases() File {
	var file File
	for _, edgeCase := range g.puzzle.Generator.EdgeCases {
		for _, b := range parseEdgeCase(g.puzzle, edgeCase) {
			if edgeCase.WithSymmetries {
				file = append(file, listSymmetries(b)...)
			} else {
				file = append(file, b)
			}
		}
	}
	return slices.DeleteFunc(file, func(b board.Board) bool { return !isWithinLimits(&b, g.fullSubtask) })
}

// selectEdgeCases returns the boards of ListEdgeCases for which HasRepeatedStart equals hasRepeatedStart.
func (g *Generator) selectEdgeCases(hasRepeatedStart bool) File {
	return slices.DeleteFunc(g.ListEdgeCases(),
		func(b board.Board) bool { return HasRepeatedStart(b) != hasRepeatedStart })
}

func parseEdgeCase(p *board.Puzzle, edgeCase board.EdgeCase) File {
	var file File
	for layout := range strings.FieldsSeq(edgeCase.Boards) {
		file = append(file, p.ParseBoard(layout))
	}
	return file
}

// isSymmetryVariant reports whether the edge case b is not listed itself, but is a symmetry of a listed one.
func isSymmetryVariant(b board.Board) bool {
	return !slices.ContainsFunc(b.Puzzle.Generator.EdgeCases, func(edgeCase board.EdgeCase) bool {
		return slices.ContainsFunc(parseEdgeCase(b.Puzzle, edgeCase), b.Equal)
	})
}

// listSymmetries returns b, followed by its distinct rotations and reflections.
func listSymmetries(b board.Board) []board.Board {
	var symmetries []board.Board
	// The four rotations and their transposes are all eight elements of the dihedral group D4.
	for range 4 {
		transposedBoard := b.Puzzle.NewBoard(b.Cols, b.Rows)
		rotatedBoard := b.Puzzle.NewBoard(b.Cols, b.Rows)
		for cellIndex, char := range b.Cells {
			row, col := b.Locate(cellIndex)
			transposedBoard.Row(col)[row] = char
			rotatedBoard.Row(col)[b.Rows-1-row] = char
		}
		for _, symmetry := range []board.Board{b, transposedBoard} {
			if !slices.ContainsFunc(symmetries, symmetry.Equal) {
				symmetries = append(symmetries, symmetry)
			}
		}
		b = rotatedBoard
	}
	return symmetries
}

// isWithinLimits reports whether subtask allows the size of b and its count of each cell type.
func isWithinLimits(b *board.Board, subtask board.Subtask) bool {
	for _, cellType := range b.Puzzle.CellTypes {
		maxCount := cellType.StatementMax
		if cellType.IsPiece && cellType.Min == 0 {
			maxCount = strings.Count(subtask.Pieces, string(cellType.Char))
		}
		if b.Count(cellType.Char) > maxCount {
			return false
		}
	}
	return max(b.Rows, b.Cols) <= subtask.MaxSide
}

// ListSimplestBoards returns boards that any solution of p should pass.
func ListSimplestBoards(p *board.Puzzle) File { return parseEdgeCase(p, p.Generator.EdgeCases[0]) }
