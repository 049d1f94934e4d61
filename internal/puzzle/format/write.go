package format

import (
	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// WriteAnswer writes the answer as the judge expects it, without a newline.
func WriteAnswer(out *text.Buffer, p *board.Puzzle, result *board.Result) {
	if !result.Found {
		out.Str(p.NoPath)
		return
	}
	out.Int(result.Cost)
}

// PrintAnswer is the board.Printer for the judge's output format: one answer per line.
func PrintAnswer(out *text.Output, b *board.Board, result *board.Result) {
	WriteAnswer(&out.Buffer, b.Puzzle, result)
	out.Byte('\n')
}

// WriteCaseCount writes the case count line, if format p has one.
func WriteCaseCount(out *text.Buffer, p *board.Puzzle, caseCount int) {
	if p.Statement.HasCaseCount {
		out.Int(caseCount).Byte('\n')
	}
}

// WriteBoard writes the size line and rows of b.
func WriteBoard(out *text.Buffer, b *board.Board) {
	out.Int(b.Rows)
	if b.Puzzle.Shape == board.Rectangle {
		out.Byte(' ').Int(b.Cols)
	}
	out.Byte('\n')
	lines := out.Extend(b.Rows * (b.Cols + 1))
	for row := range b.Rows {
		line := lines[row*(b.Cols+1):]
		copy(line, b.Row(row))
		line[b.Cols] = '\n'
	}
}

// Encode returns an input file in format p that contains boards.
func Encode(p *board.Puzzle, boards []board.Board) []byte {
	var out text.Buffer
	WriteCaseCount(&out, p, len(boards))
	for i := range boards {
		WriteBoard(&out, &boards[i])
	}
	return out
}
