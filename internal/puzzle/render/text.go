// Package render has the puzzle-independent primitives that display a Result: a text page, a JSON line
// and an SVG canvas. Output rows and columns are 1-based, from the top left.
package render

import (
	"strings"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/text"
)

// WriteHeadline writes a line such as "case 1: knight board 8x8, answer 7", without its newline.
func WriteHeadline(out *text.Buffer, b *board.Board, result *board.Result) *text.Buffer {
	out.Str("case ").Int(b.Number).Str(": ").Str(b.Puzzle.DisplayName)
	out.Byte(' ').Int(b.Rows).Byte('x').Int(b.Cols).Str(", answer ")
	format.WriteAnswer(out, b.Puzzle, result)
	return out
}

// WritePoint writes p as a 1-based row and column.
func WritePoint(out *text.Buffer, p board.Point) *text.Buffer {
	return out.Str("row ").Int(int(p.Row) + 1).Str(", column ").Int(int(p.Col) + 1)
}

// WritePiece writes a phrase such as "the queen at row 1, column 3".
func WritePiece(out *text.Buffer, b *board.Board, p board.Point) *text.Buffer {
	out.Str("the ").Str(b.Puzzle.CellType(b.At(p)).Name).Str(" at ")
	return WritePoint(out, p)
}

// WriteNoPath writes the last lines of a case that has no path.
func WriteNoPath(out *text.Buffer, result *board.Result) {
	out.Str("no route: ").Bytes(result.Reason).Str("\n\n")
}

// A Page is a random-access character grid with row numbers and a column ruler. It aliases the end of
// a Buffer, so it is valid until the next append to that Buffer.
type Page struct {
	ruler  []byte
	lines  []byte
	margin int // the width of a row number and a space
	stride int // the length of a line, including its margin and newline
}

// NewPage appends to out a blank ruler of rulerWidth columns, and rowCount blank rows of width columns.
func NewPage(out *text.Buffer, rowCount, width, rulerWidth int) Page {
	margin := text.CountDigits(rowCount) + 1
	stride := margin + width + 1
	rulerLength := margin + rulerWidth + 1
	chars := out.Extend(rulerLength + rowCount*stride)
	filledLength := copy(chars, strings.Repeat(" ", 128))
	for ; filledLength < len(chars); filledLength *= 2 {
		copy(chars[filledLength:], chars[:filledLength])
	}
	chars[rulerLength-1] = '\n'
	for row := range rowCount {
		line := chars[rulerLength+row*stride:]
		putDigits(line[:margin-1], row+1)
		line[stride-1] = '\n'
	}
	return Page{chars[:rulerLength], chars[rulerLength:], margin, stride}
}

// Row returns the writable part of a zero-based row.
func (p *Page) Row(row int) []byte { return p.lines[row*p.stride+p.margin : (row+1)*p.stride-1] }

// Set writes char at point.
func (p *Page) Set(point board.Point, char byte) {
	p.lines[int(point.Row)*p.stride+p.margin+int(point.Col)] = char
}

// SetRulerLabel writes label on the ruler, with its last digit at offset end-1 of a row.
func (p *Page) SetRulerLabel(end, label int) { putDigits(p.ruler[:p.margin+end], label) }

// putDigits overwrites the end of line with the digits of n > 0, and returns the index of the first.
func putDigits(line []byte, n int) int {
	startIndex := len(line)
	for quotient := uint32(n); quotient > 0; quotient /= 10 {
		startIndex--
		line[startIndex] = byte('0' + quotient%10)
	}
	return startIndex
}
