package gen

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
)

var puzzles = []*board.Puzzle{knight.Puzzle, rescue.Puzzle, rescue.HDU}

func assertValidInput(t *testing.T, p *board.Puzzle, input []byte) {
	t.Helper()
	r := format.NewReader(format.Options{Puzzles: puzzles, Format: p}, "in", bytes.NewReader(input))
	if violations := r.Validate(1).Violations; violations != nil {
		t.Fatalf("violations %v, expected none, in input:\n%.3000s", violations, input)
	}
}

func TestEveryKindIsValidAtEverySize(t *testing.T) {
	t.Parallel()
	for _, p := range puzzles {
		generator := New(p, 8)
		for _, kind := range p.Generator.Kinds {
			for _, size := range []int{0, 2, 2, 2, 3, 3, 4, 5, 6, 9, p.Statement.MaxSide} {
				var file bytes.Buffer
				generator.WriteFile(&file, &kind, size, 2)
				assertValidInput(t, p, file.Bytes())
			}
		}
	}
}

// These checksums must stay stable, because users store seeds instead of files.
func TestSeededOutputIsStable(t *testing.T) {
	t.Parallel()
	for i, expected := range []string{"38bdace78a51627f", "db707454558c577d", "9ec1822b113812e0"} {
		hash := sha256.New()
		New(puzzles[i], 1).WriteFile(hash, nil, 0, 40)
		if actual := fmt.Sprintf("%.8x", hash.Sum(nil)); actual != expected {
			t.Errorf("%s: checksum = %s, expected %s", puzzles[i].Name, actual, expected)
		}
	}
}

func TestStatementSamplesMatchTestdata(t *testing.T) {
	for _, p := range puzzles[:2] {
		for i, sample := range p.Statement.Samples {
			storedSample, _ := os.ReadFile(fmt.Sprintf("../../../testdata/samples/%s-%d.in", p.Name, i+1))
			if sample != string(storedSample) {
				t.Errorf("%s: sample %d differs from its file in testdata/samples", p.Name, i+1)
			}
		}
	}
}
