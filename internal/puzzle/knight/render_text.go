package knight

import (
	"slices"
	"strconv"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/render"
	"knightpath/internal/text"
)

// printText writes the answer, the board with the path or the blockers drawn on it, the moves, and a blank line.
func printText(output *text.Output, b *board.Board, result *board.Result) {
	out := &output.Buffer
	render.WriteHeadline(out, b, result).Str("\n\n")
	drawBoard(out, b, result)
	switch {
	case result.Found:
		out.Byte('\n')
		writeMoves(out, b, result)
		writeSummary(out, result).Str("\n\n")
		return
	case hasAttackedStart(b, result):
		out.Str("\n- attacked, ! a piece named below\n")
	default:
		out.Str("\no can be reached, lower case can be taken, - attacked for good, ! a piece named below\n")
	}
	render.WriteNoPath(out, result)
}

func printJSON(out *text.Output, b *board.Board, result *board.Result) {
	render.WriteJSON(out, b, result, "captures", func(move int) {
		point := result.Path[move]
		out.Str(`{"move":`).Int(move)
		out.Str(`,"piece":"`).Str(b.Puzzle.CellType(b.At(point)).Name).Str(`","at":`)
		render.WritePointJSON(&out.Buffer, point).Byte('}')
	})
}

// hasAttackedStart distinguishes the two reasons for a result with no path.
func hasAttackedStart(b *board.Board, result *board.Result) bool {
	return result.Flags[b.Find(whiteKnight, 0)]&board.Attacked != 0
}

func writeSummary(out *text.Buffer, result *board.Result) *text.Buffer {
	return out.WriteCount(result.Cost, "move").Str(", ").
		WriteCount(len(result.CaptureSteps), "capture").Str(" on the way")
}

func writeMoves(out *text.Buffer, b *board.Board, result *board.Result) {
	out.Str("start at ")
	render.WritePoint(out, result.Path[0]).Byte('\n')
	for move := 1; move <= result.Cost; move++ {
		out.Str("move ").Int(move)
		if move == result.Cost || slices.Contains(result.CaptureSteps, int32(move)) {
			out.Str(": takes ")
			render.WritePiece(out, b, result.Path[move])
		} else {
			out.Str(": to ")
			render.WritePoint(out, result.Path[move])
		}
		out.Byte('\n')
	}
}

// A label is the text on one square, as offsets into a shared buffer so that it needs no allocation.
type label struct {
	point      board.Point
	start, end int
}

// appendMoveLabels appends one label for each square on which moves of path end, with their numbers, as in "1,7".
func appendMoveLabels(labels []label, buffer []byte, path []board.Point) ([]label, []byte) {
	for firstMove := 1; firstMove < len(path); firstMove++ {
		if slices.Contains(path[1:firstMove], path[firstMove]) {
			continue
		}
		start := len(buffer)
		for move := firstMove; move < len(path); move++ {
			if path[move] == path[firstMove] {
				buffer = append(strconv.AppendInt(buffer, int64(move), 10), ',')
			}
		}
		labels = append(labels, label{path[firstMove], start, len(buffer) - 1})
	}
	return labels, buffer
}

// drawBoard labels the path's squares with their piece and move numbers, as in "Q4", and blockers with "!".
// Each column is as wide as its widest label.
func drawBoard(out *text.Buffer, b *board.Board, result *board.Result) {
	// These capacities keep both slices on the stack for nearly every path.
	labels, buffer := appendMoveLabels(make([]label, 0, 128), append(make([]byte, 0, 512), '!'), result.Path)
	for cell, flags := range result.Flags {
		if flags&board.Blocker != 0 {
			labels = append(labels, label{board.Pt(b.Locate(cell)), 0, 1})
		}
	}
	var widths [maxSide]int
	for _, l := range labels {
		width := l.end - l.start
		if b.At(l.point) != empty {
			width++
		}
		widths[l.point.Col] = max(widths[l.point.Col], width)
	}
	columnEnds := make([]int, b.Cols, maxSide) // of each column within a row
	endOffset := 0
	for col := range columnEnds {
		endOffset += 1 + max(widths[col], text.CountDigits(b.Cols))
		columnEnds[col] = endOffset
	}

	page := render.NewPage(out, b.Rows, endOffset, endOffset)
	for col, endOffset := range columnEnds {
		page.SetRulerLabel(endOffset, col+1)
	}
	for row := range b.Rows {
		line := page.Row(row)
		for col, char := range b.Row(row) {
			line[columnEnds[col]-1] = char
		}
		if result.Found {
			continue
		}
		for col, flags := range result.Flags[row*b.Cols:][:b.Cols] {
			cell := &line[columnEnds[col]-1]
			*cell = getDisplayChar(*cell, flags)
		}
	}
	for _, l := range labels {
		field := page.Row(int(l.point.Row))[columnEnds[l.point.Col]-(l.end-l.start)-1:]
		copy(field[1:], buffer[l.start:l.end])
		if b.At(l.point) != empty {
			field[0] = b.At(l.point)
		}
	}
}

// getDisplayChar returns the char that is drawn for a cell of a board with no path.
func getDisplayChar(char byte, flags board.CellFlags) byte {
	const emptyCharByFlags = ".-oo" // a lookup table, as a branch on these flags is unpredictable
	if char == empty {
		return emptyCharByFlags[flags&(board.Attacked|board.Reached)]
	}
	if flags&board.Reached != 0 && char != whiteKnight {
		return char + 'a' - 'A'
	}
	return char
}
