package rescue

import (
	"io"
	"strings"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// The golden files in testdata/explain contain complete outputs; this test checks their key substrings.
func TestPrintersRenderPathAndRegion(t *testing.T) {
	c := newChecker(t)
	solvableBoard := Puzzle.ParseBoard("rxx./###./a...")
	unsolvableBoard := Puzzle.ParseBoard("r.x#ax.##../.x.#....###") // wide enough for both loops of drawRow
	mirroredBoard := Puzzle.ParseBoard("a.x#..x..xr")
	for _, test := range []struct {
		b        *board.Board
		printer  board.Printer
		expected string
	}{
		{&solvableBoard, printText, "  1\n1 r**v\n2 ###v\n3 a<<<\n"},
		{&solvableBoard, printText, "right 3 to row 1, column 4, killing 2 guards\ndown 2 to row 3, column 4\nleft 3"},
		{&solvableBoard, printText, "8 steps + 2 guards = time 10\n"},
		{&solvableBoard, printJSON, `"guards":[[1,2],[1,3]]}`},
		{&solvableBoard, printSVG, `d="M0.5 0.5h3v2h-3"`},
		{&solvableBoard, printSVG, `d="M1 0h0M2 0h0"`},
		{&unsolvableBoard, printText, "  1   5   10\n"},
		{&unsolvableBoard, printText, "1 roX#ax.##..\n2 oXo#....###\n"},
		{&mirroredBoard, printText, "1 a.x#ooXooXr\n"},
		{&unsolvableBoard, printSVG, "No route: walls shut"},
	} {
		c.CheckAnswer(test.b)
		actual := string(c.FormatResult(test.printer, test.b))
		if !strings.Contains(actual, test.expected) {
			t.Errorf("expected %q in output:\n%s", test.expected, actual)
		}
	}
}

func TestWriteRunsFlushesLongPath(t *testing.T) {
	path := make([]board.Point, 200_000)
	for i := range path {
		path[i].Col = int16(i % 2)
	}
	out := text.Output{Writer: io.Discard}
	writeRuns(&out, &board.Result{Path: path})
	if cap(out.Buffer) > 1<<20 {
		t.Errorf("buffer capacity = %d bytes, expected at most 1 MiB", cap(out.Buffer))
	}
}
