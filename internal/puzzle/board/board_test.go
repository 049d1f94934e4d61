package board

import (
	"slices"
	"testing"
)

var testPuzzle = &Puzzle{Blank: '@', CellTypes: []CellType{{Char: '@', Name: "road"}, {Char: 'x', Name: "guard"}}}

func TestBoardAccessors(t *testing.T) {
	b := testPuzzle.ParseBoard("..x/x..")
	clone := b.Clone()
	clone.Cells[0] = 'x'
	if b.Rows != 2 || string(b.Row(0)) != "@@x" || b.Count('x') != 2 || clone.Count('x') != 3 {
		t.Fatalf("board = %+v, clone = %+v; expected 2 rows, first row @@x, and 2 and 3 guards", b, clone)
	}
	indexes := []int{b.Find('x', 0), b.Find('x', 3), b.Find('x', 4)}
	if !slices.Equal(indexes, []int{2, 3, -1}) {
		t.Errorf("Find returned %v, expected [2 3 -1]", indexes)
	}
	if point := Pt(b.Locate(3)); point != Pt(1, 0) || testPuzzle.CellType(b.At(point)).Name != "guard" {
		t.Errorf("Locate(3) = %v, expected the guard at {1 0}", point)
	}
	if !b.Contains(1, 2) || b.Contains(2, 0) || b.Contains(0, 3) || b.Contains(-1, 0) {
		t.Error("Contains does not match the bounds of a 2x3 board")
	}
	if blankBoard := testPuzzle.NewBoard(1, 2); string(blankBoard.Cells) != "@@" {
		t.Errorf("NewBoard(1, 2).Cells = %q, expected @@", blankBoard.Cells)
	}
}

func TestResetClearsResultAndKeepsCapacity(t *testing.T) {
	result := Result{true, 1, make([]Point, 1), make([]int32, 1), []byte("x"), make([]CellFlags, 1)}
	result.Reset()
	totalLength := len(result.Path) + len(result.CaptureSteps) + len(result.Reason) + len(result.Flags)
	if result.Found || result.Cost != 0 || totalLength != 0 || cap(result.Path) != 1 {
		t.Errorf("result after Reset = %+v, expected zero values and cap(Path) = 1", result)
	}
}
