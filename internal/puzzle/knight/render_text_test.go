package knight

import (
	"strings"
	"testing"

	"knightpath/internal/puzzle/board"
)

// The golden files in testdata/explain contain whole outputs; this test checks the essential fragments.
func TestPrintersWriteExpectedFragments(t *testing.T) {
	c := newChecker(t)
	revisitBoard := Puzzle.ParseBoard("..../.O.X/..../C...")
	attackedStartBoard := Puzzle.ParseBoard("XO./.../...")
	enclosedBoard := Puzzle.ParseBoard("O.X/..Q/...")
	tripleVisitBoard := Puzzle.ParseBoard("..CPPP/BBP.PP/....PC/....../QKK.../..OPX.")
	for _, test := range []struct {
		b        *board.Board
		print    board.Printer
		expected string
	}{
		{&revisitBoard, printText, "2   . O2 . X4\n3   .  . .  .\n4  C1  . 3  .\n"},
		{&revisitBoard, printText, "move 1: takes the rook at row 4, column 1\nmove 2: to row 2, column 2\n"},
		{&revisitBoard, printJSON, `"captures":[{"move":1,"piece":"rook","at":[4,1]}]}`},
		{&revisitBoard, printSVG, "4 moves, 1 capture on the way"},
		{&revisitBoard, printSVG, "M0 2m.08 .42"},
		{&attackedStartBoard, printText, "1  X! O .\n2   - - .\n"},
		{&attackedStartBoard, printSVG, "Red squares are attacked. "},
		{&enclosedBoard, printText, "o can be reached"},
		{&enclosedBoard, printSVG, "attacked for good"},
		{&tripleVisitBoard, printSVG, ">1+ is moves 1, 7, 11,"},
		{&tripleVisitBoard, printSVG, `fill="#fff">1+</text>`},
	} {
		c.CheckAnswer(test.b)
		actual := string(c.FormatResult(test.print, test.b))
		if !strings.Contains(actual, test.expected) {
			t.Errorf("expected substring %q in output:\n%s", test.expected, actual)
		}
	}
}
