package render

import (
	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// WriteJSON writes a case as one line. If there is a path, the object ends with an array named key,
// whose elements writeItem writes, one per entry of result.CaptureSteps. All strings are ASCII text of
// this program, so none needs escaping.
func WriteJSON(out *text.Output, b *board.Board, result *board.Result, key string, writeItem func(step int)) {
	out.Str(`{"case":`).Int(b.Number)
	out.Str(`,"puzzle":"`).Str(b.Puzzle.Game).Str(`","answer":`)
	if !result.Found {
		out.Str(`null,"reason":"`).Bytes(result.Reason).Str("\"}\n")
		return
	}
	out.Int(result.Cost).Str(`,"route":[`)
	for i, point := range result.Path {
		writeSeparator(out, i)
		WritePointJSON(&out.Buffer, point)
	}
	out.Str(`],"`).Str(key).Str(`":[`)
	for i, step := range result.CaptureSteps {
		writeSeparator(out, i)
		writeItem(int(step))
	}
	out.Str("]}\n")
}

// writeSeparator writes the comma, if any, before element i of an array, and flushes a full buffer.
func writeSeparator(out *text.Output, i int) {
	if i > 0 {
		out.Byte(',')
	}
	out.FlushIfFull()
}

// WritePointJSON writes p as [row,column]. Points dominate the output, so each is built backward and appended once.
func WritePointJSON(out *text.Buffer, p board.Point) *text.Buffer {
	const maxLength = len("[32767,32767]")
	var buffer [maxLength]byte
	buffer[maxLength-1] = ']'
	commaIndex := putDigits(buffer[:maxLength-1], int(p.Col)+1) - 1
	buffer[commaIndex] = ','
	startIndex := putDigits(buffer[:commaIndex], int(p.Row)+1) - 1
	buffer[startIndex] = '['
	return out.Bytes(buffer[startIndex:])
}
