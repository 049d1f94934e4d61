package reference

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
)

// Other tests use the reference solvers as their oracle, so this one checks them against independent answers.
func TestSolversMatchStoredAnswers(t *testing.T) {
	options := format.Options{Puzzles: []*board.Puzzle{knight.Puzzle, rescue.Puzzle}}
	for name, solve := range map[string]func(Grid) (int, map[Point]bool){
		"samples/knight-1":         SolveKnight,
		"samples/knight-2":         SolveKnight,
		"rules/knight-long-routes": SolveKnight,
		"samples/rescue-1":         SolveRescue,
	} {
		basePath := "../../testdata/" + name
		boards, _ := format.Collect(format.NewFileStream(options, []string{basePath + ".in"}, nil))
		var actual strings.Builder
		for i := range boards {
			answer, _ := solve(NewGrid(&boards[i]))
			fmt.Fprintln(&actual, answer)
		}
		expected, _ := os.ReadFile(basePath + ".out")
		if actual.Len() == 0 || actual.String() != string(expected) {
			t.Errorf("%s: answers are %q, expected %q", name, &actual, expected)
		}
	}
}
