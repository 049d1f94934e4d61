package format_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/reference"
	"knightpath/internal/testutil"
	"knightpath/internal/text"
)

var puzzles = []*board.Puzzle{knight.Puzzle, rescue.Puzzle, rescue.HDU}

func newReader(requiredFormat *board.Puzzle, source io.Reader) *format.Reader {
	return format.NewReader(format.Options{Puzzles: puzzles, Format: requiredFormat}, "in", source)
}

// readAllBoards returns the boards before any error.
func readAllBoards(source io.Reader) ([]board.Board, error) {
	return format.Collect(newReader(nil, source))
}

// compareWithReference compares Reader with parseReference for several read sizes, and returns the boards.
func compareWithReference(t *testing.T, input []byte) []board.Board {
	var (
		boards   []board.Board
		err      error
		messages []string
	)
	expected, ok := parseReference(string(input))
	isEqual := func(b board.Board, g reference.Grid) bool { return slices.Equal(reference.NewGrid(&b), g) }
	for _, source := range []io.Reader{
		bytes.NewReader(input),
		iotest.OneByteReader(bytes.NewReader(input)),
		iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(input))),
	} {
		boards, err = readAllBoards(source)
		if ok != (err == nil) || !slices.EqualFunc(boards, expected, isEqual) {
			t.Fatalf("%.500q: %d boards, error %v; expected %d boards, ok=%v",
				input, len(boards), err, len(expected), ok)
		}
		messages = append(messages, fmt.Sprint(err))
	}
	if len(slices.Compact(messages)) > 1 || text.Escape(messages[0]) != messages[0] {
		t.Fatalf("%.500q: messages %q; expected them to be identical and printable", input, messages)
	}
	// An input is valid only if it round-trips through Encode.
	report := newReader(nil, bytes.NewReader(input)).Validate(5)
	if len(report.Violations) == 0 && !bytes.Equal(format.Encode(report.Format, boards), input) {
		t.Fatalf("%.500q passes validation but differs from its encoding", input)
	}
	return boards
}

func FuzzReader(f *testing.F) {
	paths, _ := filepath.Glob("../../../testdata/*/*.in")
	for _, path := range paths {
		input, _ := os.ReadFile(path)
		if len(input) < 1000 {
			f.Add(input)
		}
	}
	f.Add([]byte("2 2\r  \rra\r\n\r..\r0\r1 2\rra"))
	abortSearch := func(board.Progress) error { return errors.New("too slow to fuzz") }
	f.Fuzz(func(t *testing.T, input []byte) {
		if len(input) > 60000 {
			t.Skip("parseReference has no line length limit")
		}
		for _, b := range compareWithReference(t, input) {
			b.Puzzle.NewSolver(abortSearch).Solve(&b, board.WithThreats, new(board.Result))
		}
	})
}

func TestReadAcrossBufferBoundaries(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	var input text.Buffer
	for _, p := range puzzles {
		generator := gen.New(p, 7)
		boards := []board.Board{generator.GenerateBoard(&p.Generator.Kinds[0], min(p.MaxSide, 370))}
		for range 10 {
			boards = append(boards, generator.GenerateBoard(nil, 0))
		}
		input.Bytes(format.Encode(p, boards)).Str("|")
	}
	for _, lineEnding := range []string{"\n", "\r\n", "\r", " \n\n", " "} {
		variant := bytes.ReplaceAll(input, []byte("\n"), []byte(lineEnding))
		variant = bytes.ReplaceAll(variant, []byte("|"), []byte("\n0\n"))
		if boards := compareWithReference(t, variant); len(boards) != 33 {
			t.Errorf("%q: %d boards, expected 33", lineEnding, len(boards))
		}
	}
}

// The fast path applies only to a size line that is entirely in the buffer, so never with iotest.OneByteReader. Both
// paths must return the same boards and errors.
func TestSizeLineFastPathMatchesSlowPath(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(8, 8))
	chooseRandom := func(choices ...string) string { return choices[rng.IntN(len(choices))] }
	for range testutil.ScaleIterations(2000) {
		input := chooseRandom("\n", "title\n", "2\n", "1 2\nra\n", "1 2\rra\r", "1 2\r\nra\r\n", "1 2 ra ")
		for range 2 {
			input += chooseRandom("1", "1", "1", "1", "01", "0", "5001", " 1", "1 1", "")
			input += chooseRandom(" ", " ", " ", " ", "  ", "\t", "\n", "x")
			input += chooseRandom("2", "2", "2", "2", "02", "0", "5001", "99999999999999999999", "")
			input += chooseRandom("\n", "\n", "\n", "\n", "\r\n", "\r", " ", "")
			input += chooseRandom("ra\n", "ra\n", "ra\n", "ra ", "r?\n", "r@\n", "")
		}
		compareWithReference(t, []byte(input))
	}
}

func TestFileStreamAssignsCaseNumbers(t *testing.T) {
	const samplePath = "../../../testdata/samples/rescue-1.in"
	names := []string{samplePath, "-", samplePath, "missing"}
	files := format.NewFileStream(format.Options{Puzzles: puzzles}, names, strings.NewReader("1 2\nra"))
	boards, err := format.Collect(files)
	var actual []string
	for _, b := range boards {
		actual = append(actual, fmt.Sprintf("%d=%s:%d#%d", b.Number, filepath.Base(b.File), b.Line, b.Case))
	}
	const expected = "[1=rescue-1.in:2#1 2=rescue-1.in:10#2 3=<stdin>:1#1 4=rescue-1.in:2#1 5=rescue-1.in:10#2]"
	if fmt.Sprint(actual) != expected || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("boards %v, error %v; expected %s and os.ErrNotExist", actual, err, expected)
	}
	if copiedBoards, _ := format.Collect(format.NewSliceStream(boards...)); len(copiedBoards) != len(boards) {
		t.Errorf("NewSliceStream yielded %d boards, expected %d", len(copiedBoards), len(boards))
	}
}

// A repeatReader is an infinite stream of one byte.
type repeatReader byte

func (r repeatReader) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(r)
	}
	return len(p), nil
}

func TestReaderErrorMessages(t *testing.T) {
	tooManyPiecesInput := "9\nOX.......\n" + strings.Repeat("PPPPPPPPP\n", 8)
	for _, test := range []struct {
		input    string
		suffix   io.Reader
		expected string
	}{
		{"201\n.\n", nil, "1:1: case 1: size 201 is out of range; expected 1 to 200 for a knight board"},
		{"1 5001\n", nil, "1:3: case 1: size 5001 is out of range; expected 1 to 5000 for a rescue grid"},
		{"0 0\n", nil, "1:1: case 1: size 0 is out of range"},
		{"99999999999999999999\n", nil, "1:1: the number \"99999999999999999999\" is too large"},
		{tooManyPiecesInput, nil, "9:9: case 1: too many black pieces; expected at most 63"},
		{"\uFEFF２\n", nil, "1:1: unexpected '２' (U+FF12); expected a size line"},
		{"1 2 3 4\n", nil, "1:7: unexpected '4'"},
		{"2 cases\n", nil, "1:3: unexpected 'c'; expected a size line"},
		{"1 2 ra @\n", nil, "1:8: case 1: the row is too long"},
		{"2 2\nr @ @\n@ a\n", nil, "2:5: case 1: the row is too long"},
		{"2 3 r@@@ @@a\n", nil, "1:8: case 1: the row is too long"},
		{"2 2 2 ra 1 2 ra\n", nil, "1:10: case 1: unexpected size after 1 row; expected 2"},
		{"Input: 2 5 rxxxa @@@@@\n1 3\nr#a\n", nil, `1:8: a size and a row follow the text "Input: "`},
		{"`3 O.X ... ...`\n1 2\nra\n", nil, "1:2: a size and a row"},
		{"1\n2\n5\nrxxxa\n@@@@@\n", nil, "2: case 1: the numbers 2 and 5 are on separate lines"},
		{"2\n1 2\nra\n1\n2\nra\n", nil, "4: case 2: the numbers 1 and 2 are on separate lines"},
		{"1 2\nra\n\x00", nil, "3:1: unexpected NUL byte"},
		{"1 2\nra\x00", nil, "2:3: case 1: unexpected NUL byte"},
		{"\xff\xfe1\x00", nil, "PowerShell"},
		{"```\n1 2\nra\n```\n", nil, "4:1: unexpected text \"```\" after case 1"},
		{"13\n7\n", nil, "2: the input ends after the number 7"},
		{"-1\n", nil, "1:1: unexpected '-'; expected a size line"},
		{"Impossible\n", nil, "1: the input contains no number"},
		{"3\r\nImpossible\r\n5\r\n", nil, "2:1: case 1: unexpected 'I'"},
		{"1 2\n\u3000r\x1b\n", nil, `2:3: case 1: unexpected '\x1b'`},
		{"1 2\nr\xa0a\n", nil, "2:2: case 1: unexpected byte 0xA0 (not UTF-8)"},
		{"1 2\nra1 2\nra\n", nil, "2:3: case 1: unexpected '1'; expected the end of the row (were files joined"},
		{"2 2\nra\n1 2\nra\n", nil, "3: case 1: unexpected size line after 1 row; expected 2"},
		{"1 2\nra\n@@\n", nil, "3:1: unexpected '@'; expected a size line, as case 1 already has all its rows"},
		{"2 2\nO.\n.X\n", nil, "(a knight board has one number on its size line)"},
		{"2\nra\n@@\n", nil, "(a rescue grid needs two numbers on its size line)"},
		{"2\n1 2\nra\n1\n1 2\nra\n", nil,
			"4: case 2: a new case count starts after 1 case; expected 2, the case count declared on line 1"},
		{"1\n1 2\nra\n1 2\nra\n", nil, "4: case 2: this rescue grid exceeds the case count 1 declared on line 1"},
		{"3\n0..\n..X\n...\n", nil, "2:1: case 1: unexpected '0'"},
		{"3\nO..\n..X\n..R\n", nil, "C (rook)"},
		{"1 2\nra\n8\n", nil, "3: the input ends after the number 8"},
		{"\x001\x00\n", nil, "1: the input is UTF-16"},
		{"1 2\nra\nSample Output\n", nil, `3:1: unexpected text "Sample Output" after case 1`},
		{"", repeatReader('a'), "1: the line is too long"},
		{"1 2\n", repeatReader(' '), "2: case 1: the line is too long"},
		{"1 2\nra\n", iotest.ErrReader(errors.New("device failure")), "cannot read: device failure"},
	} {
		source := io.Reader(strings.NewReader(test.input))
		if test.suffix != nil {
			source = io.MultiReader(source, test.suffix)
		}
		_, err := readAllBoards(source)
		if err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%q: actual %v, expected %s", test.input, err, test.expected)
		}
	}
}

func TestPipelineDoesNotAllocateAfterWarmup(t *testing.T) {
	for _, p := range puzzles {
		var input bytes.Buffer
		gen.New(p, 6).WriteFile(&input, nil, 0, 40)
		var (
			source = new(bytes.Reader)
			r      = newReader(p, source)
			solver = p.NewSolver(nil)
			batch  format.Batch
			result board.Result
			out    = text.Output{Writer: io.Discard}
		)
		allocationCount := testing.AllocsPerRun(2, func() {
			source.Reset(input.Bytes())
			r.Reset("in", source)
			for err := error(nil); err == nil; {
				err = r.Read(&batch, 8)
				for i := range batch.Boards {
					solver.Solve(&batch.Boards[i], board.WithFlags, &result)
					p.Text(&out, &batch.Boards[i], &result)
					p.JSON(&out, &batch.Boards[i], &result)
					out.Flush()
				}
			}
		})
		if allocationCount > 0 {
			t.Errorf("%s: %v allocations, expected 0", p.Name, allocationCount)
		}
	}
}
