package rescue

import (
	"encoding/binary"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/render"
	"knightpath/internal/text"
)

// printText writes the answer, the grid with the path or the reachable region, the steps, and a blank line.
func printText(out *text.Output, b *board.Board, result *board.Result) {
	render.WriteHeadline(&out.Buffer, b, result).Str("\n\n")
	drawGrid(&out.Buffer, b, result)
	if !result.Found {
		out.Str("\no the region that the rescuer is walled into, X a guard in it\n")
		render.WriteNoPath(&out.Buffer, result)
		return
	}
	out.Str("\n^ v < > the route, * a guard killed\n")
	writeRuns(out, result)
	writeSummary(&out.Buffer, result).Str("\n\n")
}

func printJSON(out *text.Output, b *board.Board, result *board.Result) {
	render.WriteJSON(out, b, result, "guards", func(step int) {
		render.WritePointJSON(&out.Buffer, result.Path[step])
	})
}

func writeSummary(out *text.Buffer, result *board.Result) *text.Buffer {
	out.WriteCount(len(result.Path)-1, "step").Str(" + ").WriteCount(len(result.CaptureSteps), "guard")
	return out.Str(" = time ").Int(result.Cost)
}

// A direction encodes a step as 2*rowDelta + colDelta + 2.
type direction int

var (
	directionArrows = [...]byte{0: '^', 1: '<', 3: '>', 4: 'v'}
	directionNames  = [...]string{0: "up", 1: "left", 3: "right", 4: "down"}
)

func getDirection(path []board.Point, i int) direction {
	from := path[i]
	to := path[i+1]
	return direction(2*(to.Row-from.Row) + to.Col - from.Col + 2)
}

// findRunEnd returns the index at which the straight run that starts at path[start] ends.
func findRunEnd(path []board.Point, start int) int {
	runDirection := getDirection(path, start)
	end := start + 1
	for end+1 < len(path) && getDirection(path, end) == runDirection {
		end++
	}
	return end
}

func writeRuns(out *text.Output, result *board.Result) {
	path := result.Path
	remainingCaptures := result.CaptureSteps
	out.Str("start at ")
	render.WritePoint(&out.Buffer, path[0]).Byte('\n')
	for start := 0; start < len(path)-1; {
		end := findRunEnd(path, start)
		out.Str(directionNames[getDirection(path, start)]).Byte(' ').Int(end - start).Str(" to ")
		render.WritePoint(&out.Buffer, path[end])
		guardCount := 0
		for guardCount < len(remainingCaptures) && int(remainingCaptures[guardCount]) <= end {
			guardCount++
		}
		if guardCount > 0 {
			out.Str(", killing ").WriteCount(guardCount, "guard")
		}
		out.Byte('\n')
		out.FlushIfFull()
		remainingCaptures = remainingCaptures[guardCount:]
		start = end
	}
}

// drawGrid draws road as dots, to contrast with the path.
func drawGrid(out *text.Buffer, b *board.Board, result *board.Result) {
	page := render.NewPage(out, b.Rows, b.Cols, max(1, b.Cols/5*5))
	page.SetRulerLabel(1, 1)
	for col := 5; col <= b.Cols; col += 5 {
		page.SetRulerLabel(col, col)
	}
	flags := zeroFlags[:]
	for row := range b.Rows {
		if !result.Found {
			flags = result.Flags[row*b.Cols:]
		}
		drawRow(page.Row(row), b.Row(row), flags)
	}
	path := result.Path
	for step := 1; step < len(path)-1; step++ {
		page.Set(path[step], directionArrows[getDirection(path, step)])
	}
	for _, step := range result.CaptureSteps {
		page.Set(path[step], '*')
	}
}

// zeroFlags is the flags of each row of a grid that has a path.
var zeroFlags [maxSide]board.CellFlags

// drawRow draws cells into line, eight per word.
func drawRow(line, cells []byte, flags []board.CellFlags) {
	col := 0
	for ; col+8 <= len(line); col += 8 {
		cellWord := binary.LittleEndian.Uint64(cells[col : col+8])
		flagWord := binary.LittleEndian.Uint64(flags[col : col+8])
		binary.LittleEndian.PutUint64(line[col:col+8], translateCells(cellWord, flagWord))
	}
	for ; col < len(line); col++ {
		line[col] = byte(translateCells(uint64(cells[col]), uint64(flags[col])))
	}
}

// translateCells maps '@' to '.' in each byte of cells and, where flags has Reached, '.' to 'o' and 'x' to 'X'
// (SWAR). Among the cell chars, only '@' lacks bit 5, only '.' has bit 2, and only '.' and 'x' have bit 3.
func translateCells(cells, flags uint64) uint64 {
	const lowBits = 0x0101010101010101
	roads := ^cells >> 5 & lowBits
	cells ^= roads * (road ^ dotRoad)
	reachedBits := flags / uint64(board.Reached) & (cells >> 3) & lowBits
	dots := reachedBits & (cells >> 2)
	guards := reachedBits &^ dots
	return cells ^ dots*(dotRoad^'o') ^ guards*(guard^'X')
}
