package render

import (
	"bytes"
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// fakePuzzle is a fake, because this package must not depend on a specific puzzle.
var fakePuzzle = &board.Puzzle{
	Game:        "toy",
	DisplayName: "toy <field>",
	Blank:       '.',
	NoPath:      "none",
	CellTypes:   []board.CellType{{Char: 'm', Name: "mole"}},
}

func TestPageLayout(t *testing.T) {
	b := fakePuzzle.ParseBoard(".m")
	b.Number = 3
	var out text.Buffer
	WriteHeadline(&out, &b, &board.Result{}).Byte('\n')
	page := NewPage(&out, 10, 4, 2)
	page.SetRulerLabel(2, 12)
	copy(page.Row(0), "abcdefg")
	page.Set(board.Pt(9, 3), '*')
	var reason text.Buffer
	WriteNoPath(&out, &board.Result{Reason: *WritePiece(&reason, &b, board.Pt(0, 1))})

	actual := string(out)
	const expectedPrefix = "case 3: toy <field> 1x2, answer none\n   12\n 1 abcd\n 2     \n"
	const expectedSuffix = "\n10    *\nno route: the mole at row 1, column 2\n\n"
	if !strings.HasPrefix(actual, expectedPrefix) || !strings.HasSuffix(actual, expectedSuffix) {
		t.Errorf("page = %q, expected prefix %q and suffix %q", actual, expectedPrefix, expectedSuffix)
	}
}

func TestWriteJSON(t *testing.T) {
	b := fakePuzzle.ParseBoard(".m")
	var out text.Output
	writeItem := func(step int) { out.Int(step) }
	path := []board.Point{board.Pt(0, 0), board.Pt(4999, 1)}
	result := board.Result{Found: true, Cost: 5, Path: path, CaptureSteps: []int32{0, 1}}
	WriteJSON(&out, &b, &result, "steps", writeItem)
	WriteJSON(&out, &b, &board.Result{Reason: []byte("rain")}, "steps", writeItem)
	const expected = `{"case":0,"puzzle":"toy","answer":5,"route":[[1,1],[5000,2]],"steps":[0,1]}
{"case":0,"puzzle":"toy","answer":null,"reason":"rain"}
`
	if string(out.Buffer) != expected {
		t.Errorf("JSON = %s, expected %s", out.Buffer, expected)
	}
}

func TestWriteJSONFlushesLongPath(t *testing.T) {
	b := fakePuzzle.ParseBoard(".")
	var flushedOutput bytes.Buffer
	out := text.Output{Writer: &flushedOutput}
	WriteJSON(&out, &b, &board.Result{Found: true, Path: make([]board.Point, 1e6)}, "steps", nil)
	if cap(out.Buffer) > 1<<20 || flushedOutput.Len()+len(out.Buffer) < 6e6 {
		t.Errorf("buffer capacity = %d, bytes written = %d; expected at most 1 MiB and about 6 MB",
			cap(out.Buffer), flushedOutput.Len())
	}
}

func TestCanvasSplitsLongPathElements(t *testing.T) {
	const side = 601
	b := fakePuzzle.NewBoard(side, side)
	for i := 0; i < len(b.Cells); i += 2 {
		b.Cells[i] = 'm'
	}
	var out text.Buffer
	c := NewCanvas(&out, &b, &board.Result{Reason: []byte("a & b")}, 5, "", strings.Repeat("a long note ", 30))
	c.FillCells(b.Cells, 0xFF, 'm', Red, 1)
	x, y := GetCellCenter(board.Pt(1, 2))
	c.DrawBadge(x, y, 1, Blue, "7")
	c.Close()

	strokeCount := 0
	for decoder := xml.NewDecoder(bytes.NewReader(out)); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			break
		}
		if err != nil {
			t.Fatal(err)
		}
		element, _ := token.(xml.StartElement)
		for _, attribute := range element.Attr {
			strokeCount += strings.Count(attribute.Value, " 0h1")
			if len(attribute.Value) > maxPathDataBytes+6*side {
				t.Errorf("attribute %s has %d bytes, expected at most %d",
					attribute.Name.Local, len(attribute.Value), maxPathDataBytes+6*side)
			}
		}
	}
	if strokeCount != b.Count('m') || !bytes.Contains(out, []byte("translate(2.50 1.50)")) {
		t.Errorf("%d strokes for %d cells; expected one per cell, and a badge", strokeCount, b.Count('m'))
	}
}
