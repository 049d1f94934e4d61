package gen

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"knightpath/internal/puzzle/batch"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/reference"
	"knightpath/internal/testutil"
)

func solveBoard(b *board.Board) *board.Result {
	var result board.Result
	b.Puzzle.NewSolver(nil).Solve(b, board.WithFlags, &result)
	return &result
}

func containsRepeatedStart(file File) bool { return slices.ContainsFunc(file, HasRepeatedStart) }

func TestStagesAndSuitesAreValid(t *testing.T) {
	t.Parallel()
	for _, p := range puzzles {
		generator := New(p, 8)
		stages := generator.GenerateStages()
		singleStartFiles := slices.Concat(stages.EdgeCases, stages.IncreasingSize)
		for _, side := range generator.ListRoundSides() {
			singleStartFiles = append(singleStartFiles, generator.GenerateMixedFile(side))
		}
		suite := generator.GenerateSuite()
		singleStartFiles = append(singleStartFiles, suite[:19]...)
		for _, file := range slices.Concat(singleStartFiles, stages.Atypical, suite[19:]) {
			assertValidInput(t, p, format.Encode(p, file))
		}
		if len(suite) != 20 || slices.ContainsFunc(singleStartFiles, containsRepeatedStart) ||
			containsRepeatedStart(suite[19]) != (p == rescue.HDU) {
			t.Errorf("%s: %d files; expected 20, with several rescuers only in the last of hdu", p.Name, len(suite))
		}
	}
}

func TestSuiteSatisfiesSubtaskLimits(t *testing.T) {
	for i, file := range New(knight.Puzzle, 1).GenerateSuite() {
		maxSide := 0
		for _, b := range file {
			maxSide = max(maxSide, b.Rows)
			containsAny := func(chars string) bool { return bytes.ContainsAny(b.Cells, chars) }
			if i < 4 && containsAny("K") || i < 6 && containsAny("Q") || i < 12 && containsAny("CBP") {
				t.Errorf("%s violates its subtask's piece limits:%v",
					FormatStem(knight.Puzzle, i), reference.NewGrid(&b))
			}
		}
		if i < 6 && maxSide != 8 || i >= 6 && maxSide != 50 {
			t.Errorf("%s: maximum side %d; expected 8 in files 1 to 6, then 50", FormatStem(knight.Puzzle, i), maxSide)
		}
	}
}

func TestSuiteContainsEveryEdgeCase(t *testing.T) {
	for _, p := range puzzles {
		generator := New(p, 1)
		cases := slices.Concat(generator.GenerateSuite()...)
		for _, edgeCase := range generator.ListEdgeCases() {
			isEdgeCase := func(b board.Board) bool { return bytes.Equal(b.Cells, edgeCase.Cells) }
			if !isSymmetryVariant(edgeCase) && !slices.ContainsFunc(cases, isEdgeCase) {
				t.Errorf("the %s suite lacks the edge case%v", p.Name, reference.NewGrid(&edgeCase))
			}
		}
	}
}

func TestSuiteContainsMaxTestsForEverySeed(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	for seed := range uint64(8) {
		worstCaseCount := 0
		for _, b := range New(knight.Puzzle, seed).GenerateSuite()[19] {
			stateCount, _ := knight.Puzzle.EstimateStates(&b, solveBoard(&b))
			if !solveBoard(&b).Found && stateCount == 2500<<13 {
				worstCaseCount++
			}
		}
		maxTime := 0
		for _, b := range slices.Concat(New(rescue.HDU, seed).GenerateSuite()[17:]...) {
			maxTime = max(maxTime, solveBoard(&b).Cost)
		}
		if worstCaseCount < 3 || maxTime < 52000 {
			t.Errorf("seed %d: %d worst-case knight boards and a maximum time of %d; expected at least 3 and 52000",
				seed, worstCaseCount, maxTime)
		}
	}
}

func TestSuiteKillsMutants(t *testing.T) {
	singleDirectionPattern := regexp.MustCompile(
		`^off-(bottom|right|top|left)-|^(omits|mistypes).*(up|down|left|right)$`)
	for _, p := range puzzles {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			suite := New(p, 2).GenerateSuite()
			for _, mutantName := range testutil.ListMutantNames(p.Name) {
				mustBeKilled := !singleDirectionPattern.MatchString(mutantName) && mutantName != "rescuer-capacity-100"
				isKilledBy := func(file File) bool { return killsMutant(p, mutantName, file) }
				if mustBeKilled && !slices.ContainsFunc(suite, isKilledBy) {
					t.Errorf("mutant %s survives the suite", mutantName)
				}
			}
		})
	}
}

// killsMutant reports whether the named mutant gives a wrong answer on file. Mutants derive from the
// slow reference solver, so each runs only on the boards that can trigger its mutation.
func killsMutant(p *board.Puzzle, mutantName string, file File) bool {
	boards := slices.DeleteFunc(slices.Clone(file), func(b board.Board) bool {
		switch mutantName {
		case "array-one-too-small":
			return b.Rows < p.Statement.MaxSide
		case "ray-length-48", "ray-length-7", "ray-length-8":
			return b.Rows < 50 || b.Count('.') != 50*50-3
		case "int8-overflow":
			return solveBoard(&b).Cost < 256
		case "int16-overflow", "infinity-too-small":
			return solveBoard(&b).Cost < 30000
		}
		return b.Rows > 8
	})
	var expected strings.Builder
	job := batch.Job{Boards: format.NewSliceStream(boards...), Print: format.PrintAnswer, Output: &expected}
	batch.Solve(context.Background(), job)
	return testutil.RunMutant(p.Name, mutantName, format.Encode(p, boards)) != expected.String()
}

// These boards expose bugs in heap ordering and in the blocking of sliding pieces, which few random boards do.
func TestRareBoardsAreGeneratedForEverySeed(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	for seed := range uint64(3) {
		for p, layout := range map[*board.Puzzle]string{
			rescue.Puzzle: "xa/r.",
			knight.Puzzle: "X..PQ/....K/....B/..O../.....",
		} {
			isRareBoard := func(b board.Board) bool { return bytes.Equal(b.Cells, p.ParseBoard(layout).Cells) }
			stages := New(p, seed).GenerateStages()
			stressFiles := slices.Concat(stages.EdgeCases, stages.IncreasingSize)
			for _, files := range [][]File{New(p, seed).GenerateSuite(), stressFiles} {
				if !slices.ContainsFunc(slices.Concat(files...), isRareBoard) {
					t.Errorf("seed %d: no file contains the board %s", seed, layout)
				}
			}
		}
	}
}

func TestGenerateLevelMatchesClassifyLevel(t *testing.T) {
	for _, p := range puzzles {
		for level := range GetMixedLevel(p) {
			boards := New(p, 1).GenerateLevel(level, false)
			assertValidInput(t, p, format.Encode(p, boards))
			if slices.ContainsFunc(boards, func(b board.Board) bool { return ClassifyLevel(&b) != level }) {
				t.Errorf("%s has a board that is not of level %d", p.Name, level)
			}
		}
	}
}

func TestGenerateOversizeFileUsesOversizeSide(t *testing.T) {
	if file := New(knight.Puzzle, 1).GenerateOversizeFile(); len(file) != 5 || file[4].Rows != 55 {
		t.Errorf("knight: %d oversize boards, expected 5 with side 55", len(file))
	}
	if New(rescue.Puzzle, 1).GenerateOversizeFile() != nil {
		t.Error("rescue: GenerateOversizeFile returned a file, expected nil")
	}
}

// listDescendants returns the space-separated paths of all descendants of dir, relative to it.
func listDescendants(dir string) string {
	var paths []string
	filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error {
		paths = append(paths, filepath.ToSlash(strings.TrimPrefix(path, dir)))
		return nil
	})
	return strings.Join(paths[1:], " ")
}

func TestWriteSetIsAtomic(t *testing.T) {
	var (
		dir     = t.TempDir()
		setDir  = filepath.Join(dir, "new", "set")
		entries = []Entry{{Path: "a.in"}, {Path: "data/b.in"}}
	)
	canceledCtx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := WriteSet(canceledCtx, setDir, entries); err == nil || listDescendants(dir) != "" {
		t.Errorf("error = %v, paths = %q; expected an error and no paths", err, listDescendants(dir))
	}

	const expectedPaths = "/new /new/set /new/set/a.in /new/set/data /new/set/data/b.in"
	if err := WriteSet(t.Context(), setDir, entries); err != nil || listDescendants(dir) != expectedPaths {
		t.Errorf("error = %v, paths = %q; expected nil and %q", err, listDescendants(dir), expectedPaths)
	}
	for _, conflictingPath := range []string{"data/b.in", "a.in/x"} {
		err := WriteSet(t.Context(), setDir, []Entry{{Path: "0.in"}, {Path: conflictingPath}})
		if err == nil || listDescendants(dir) != expectedPaths {
			t.Errorf("conflict at %s: error = %v, paths = %q; expected an error and %q",
				conflictingPath, err, listDescendants(dir), expectedPaths)
		}
	}
	err := WriteSet(t.Context(), setDir, []Entry{{Path: "data/c.in"}})
	if err != nil || listDescendants(dir) != expectedPaths+" /new/set/data/c.in" {
		t.Errorf("error = %v, paths = %q; expected nil and %q plus c.in", err, listDescendants(dir), expectedPaths)
	}
}

// A 0-1 BFS that treats a capture as free, and so expands it first, must fail in any move order.
func TestEdgeCasesKillCaptureFirstSearch(t *testing.T) {
	for shift := range reference.KnightMoves {
		moves := slices.Concat(reference.KnightMoves[shift:], reference.KnightMoves[:shift])
		isKilledBy := func(b board.Board) bool {
			expected, _ := reference.SolveKnight(reference.NewGrid(&b))
			return expected != reference.NoPath && solveCaptureFirst(reference.NewGrid(&b), moves) != expected
		}
		if !slices.ContainsFunc(New(puzzles[0], 1).ListEdgeCases(), isKilledBy) {
			t.Errorf("the search survives with the move order %v", moves)
		}
	}
}

// solveCaptureFirst requires that a path exists.
func solveCaptureFirst(g reference.Grid, moves []reference.Point) int {
	type state struct {
		reference.Point
		captured uint64
	}
	game := reference.NewGame(g)
	deque := []state{{Point: g.FindPoints("O")[0]}}
	distances := map[state]int{deque[0]: 0}
	for {
		currentState := deque[0]
		deque = deque[1:]
		for _, move := range moves {
			p := currentState.Add(move)
			nextState := state{p, currentState.captured | game.GetPieceBit(p)}
			_, isVisited := distances[nextState]
			switch {
			case g.Contains(p) && g.At(p) == 'X':
				return distances[currentState] + 1
			case !g.Contains(p) || isVisited || game.IsAttacked(p, nextState.captured):
				continue
			case nextState.captured != currentState.captured:
				deque = slices.Insert(deque, 0, nextState)
			default:
				deque = append(deque, nextState)
			}
			distances[nextState] = distances[currentState] + 1
		}
	}
}
