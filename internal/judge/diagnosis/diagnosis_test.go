package diagnosis

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/judgetest"
	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Main(m) }

type fakeRun = judgetest.FakeRun

const traceback = "Traceback (most recent call last):\n  File \"sol.py\", line 4, in f\nKeyError: 1\n"

var getSmallFiles = sync.OnceValue(func() map[*board.Puzzle][]gen.File {
	filesByPuzzle := make(map[*board.Puzzle][]gen.File)
	for _, p := range judgetest.Puzzles {
		generator := gen.New(p, 7) // not the seed of the prober
		stages := generator.GenerateStages()
		files := stages.EdgeCases
		for range 300 {
			files = append(files, generator.GenerateMixedFile(6))
		}
		filesByPuzzle[p] = append(files, stages.Atypical[min(1, len(stages.Atypical)):]...)
	}
	return filesByPuzzle
})

// diagnoseFirstFailure returns the cause of the first failure on files or, if that is nil, on getSmallFiles.
func diagnoseFirstFailure(t *testing.T, j *judge.Judge, files ...gen.File) string {
	t.Helper()
	if files == nil {
		files = getSmallFiles()[j.Puzzle()]
	}
	for _, file := range files {
		o, err := j.RunBoards(t.Context(), file...)
		if err != nil {
			t.Fatal(err)
		}
		if o.HasFailed() {
			return formatCause(New(t.Context(), j, o))
		}
	}
	t.Fatal("the program passes all files, expected a failure")
	return ""
}

// formatCause returns the lines of the cause and of its map.
func formatCause(d *Diagnosis) string {
	c := d.FindCause()
	return strings.Join(append(c.Lines, d.BuildMap(c)...), "\n")
}

func parseBoards(p *board.Puzzle, boards ...string) gen.File {
	var file gen.File
	for _, encodedBoard := range boards {
		file = append(file, p.ParseBoard(encodedBoard))
	}
	return file
}

func TestHintsMatchEvidence(t *testing.T) {
	// mapLines rewrites the answers one at a time.
	mapLines := func(rewrite func(i int, line string) string) func(*fakeRun) {
		return func(run *fakeRun) {
			answers := judge.SplitOutput([]byte(run.Output))
			run.Output = ""
			for i, line := range answers {
				run.Output += rewrite(i, line)
			}
		}
	}
	replaceOutput := func(oldText, newText string) func(*fakeRun) {
		return func(run *fakeRun) { run.ReplaceOutput(oldText, newText) }
	}
	// requireInput prints the answer to either of the simplest grids if the input matches pattern, and else nothing.
	requireInput := func(pattern string) func(*fakeRun) {
		return func(run *fakeRun) {
			run.Output = ""
			if regexp.MustCompile(pattern).MatchString(run.Input) {
				run.Output = "2\n"
			}
		}
	}
	for name, test := range map[string]struct {
		p        *board.Puzzle
		program  func(*fakeRun)
		expected []string
	}{
		"no output": {knight.Puzzle, func(run *fakeRun) { run.Output = "" }, []string{"got no output", "!freopen"}},
		"crash without stderr": {knight.Puzzle, func(run *fakeRun) { run.Crash("") },
			[]string{"!freopen", "!overflow", "!rule"}},
		"to a file": {knight.Puzzle, func(run *fakeRun) { run.Output, run.WroteFiles = "", true },
			[]string{"writes to a file"}},
		"prompt": {rescue.Puzzle, func(run *fakeRun) { run.Output = "T? " + run.Output },
			[]string{`"T? 2", with a prompt`}},
		"label": {rescue.Puzzle, mapLines(func(i int, line string) string {
			return fmt.Sprintf("Case %d: %s\n", i, line)
		}), []string{"a label"}},
		"floats": {knight.Puzzle, replaceOutput("\n", ".0\n"), []string{"not an integer", "!prompt"}},
		"spelling": {rescue.Puzzle, replaceOutput("Imp", "imp"),
			[]string{"with no path", "prints impossible", "!prompt"}},
		"trailing period": {rescue.Puzzle, replaceOutput("ble", "ble."),
			[]string{"with no path", "prints Impossible.", "!prompt"}},
		"wrong no-path text": {rescue.HDU, replaceOutput(rescue.HDU.NoPath, "Impossible"),
			[]string{"all his life", "prints Impossible"}},
		"minus one":   {rescue.Puzzle, replaceOutput("Impossible", "-1"), []string{"rule: with no path", "prints -1"}},
		"blank lines": {rescue.Puzzle, replaceOutput("\n", "\n\n"), []string{"no blank line"}},
		"no newline":  {knight.Puzzle, replaceOutput("\n", ""), []string{"alone on its line", "!one case"}},
		"no path": {rescue.Puzzle, replaceOutput("Impossible\n", ""),
			[]string{"with no path", "the program prints nothing"}},
		"early return": {knight.Puzzle, func(run *fakeRun) { run.Output = strings.SplitAfter(run.Output, "-1\n")[0] },
			[]string{"stop after a case with no path"}},
		"one case": {knight.Puzzle, judgetest.NewMutantProgram(knight.Puzzle, "reads-one-case"),
			[]string{"reads one case"}},
		"extra line": {rescue.HDU, func(run *fakeRun) { run.Output += "0\n" },
			[]string{"stop at the end of the input"}},
		"debug numbers": {rescue.Puzzle, mapLines(func(_ int, line string) string { return "0\n" + line + "\n" }),
			[]string{"more lines than there are cases", "debugging"}},
		"debug text": {rescue.Puzzle, func(run *fakeRun) { run.Output += "done\n" },
			[]string{"no other text, such as done"}},
		"two buffers": {rescue.Puzzle, func(run *fakeRun) {
			noPathLines := strings.Repeat("Impossible\n", strings.Count(run.Output, "Impossible"))
			run.ReplaceOutput("Impossible\n", "")
			run.Output = noPathLines + run.Output
		}, []string{"wrong order", "!not reset"}},
		"stale state": {rescue.Puzzle, judgetest.NewMutantProgram(rescue.Puzzle, "stale-visited"),
			[]string{"not reset", "!rule"}},
		"status 1": {rescue.HDU, func(run *fakeRun) { run.ExitError = "exit status 1" },
			[]string{"expects exit status 0"}},
		"overflow": {rescue.HDU, func(run *fakeRun) {
			run.ExitError = "signal: segmentation fault"
			run.Crashed = true
			run.StackOverflow = true
		}, []string{"stack overflow", "!status 0"}},
		"ignores the count": {rescue.Puzzle, requireInput(`^\d \d`),
			[]string{"does not read the count line"}},
		"expects a count": {rescue.HDU, requireInput(`^1\n`),
			[]string{"expects a count line"}},
		"expects a zero": {rescue.HDU, requireInput(`0\n$`),
			[]string{"expects a 0"}},
		"expects spaces": {rescue.HDU, requireInput(`\. \.`),
			[]string{"spaces between cells"}},
		"M before N": {rescue.HDU, requireInput(`^(4 3\n.{4}|3 4\n.{3})\n`),
			[]string{"reads the size as M N"}},
		"reads line breaks": {rescue.HDU, requireInput(`^\d \d[.ra]{12}\n$`),
			[]string{"reads a line break as a cell"}},
		"second case only": {rescue.HDU, func(run *fakeRun) {
			if strings.HasPrefix(run.Input, "4 3") && len(run.Input) > 20 {
				run.Output = "2\n2\n"
			} else if len(run.Boards) > 1 {
				run.Output = "2\n" + strings.Repeat("9\n", len(run.Boards)-1)
			}
		}, []string{"not reset", "!M N"}},
		"large arrays": {knight.Puzzle, func(run *fakeRun) { run.Memory = judgetest.Limits.Memory + 1 },
			[]string{"large array"}},
		"slow startup": {knight.Puzzle, func(run *fakeRun) { run.Output, run.Time = "", time.Hour },
			[]string{"slow startup", "!freopen"}},
		"never exits": {knight.Puzzle, func(run *fakeRun) { run.ExitError, run.Time = "signal: killed", time.Hour },
			[]string{"but then does not exit"}},
		"grows from case to case": {knight.Puzzle, func(run *fakeRun) {
			run.Memory = process.Bytes(len(run.Boards)/5) * 2 * judgetest.Limits.Memory
		}, []string{"not reset", "!takes too much"}},
		"output limit": {knight.Puzzle, func(run *fakeRun) {
			run.Output += "-1\n-1\n-"
			run.ExceededOutput = process.Stdout
		}, []string{"stop at the end of the input", "!other text"}},
		"infinite loop": {rescue.HDU, func(run *fakeRun) {
			if strings.Contains(run.Input, "x") {
				run.ExceedTimeLimit()
			}
		}, []string{"few states to search"}},
		"exception in a command": {rescue.HDU, func(run *fakeRun) {
			run.Crash("Traceback (most recent call last):\n  File \"C:\\x\\sol.py\", line 4, in f\n" +
				"  File \"/usr/lib/python3/heapq.py\", line 9, in g\n    x\nKeyError: \x1b\n")
		}, []string{`C:/x/sol.py:4: "KeyError: \x1b"`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testutil.AssertPhrases(t, diagnoseFirstFailure(t, judgetest.New(test.p, test.program)), test.expected...)
		})
	}
}

func TestDirectEvidenceIsReportedFirst(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, func(run *fakeRun) {
		run.Crash(traceback)
	})
	expected := "sol.py:4: KeyError: 1\n" +
		"The program fails even the simplest input: two boards, 3x4 and 4x3, with only a start and a goal."
	if actual := diagnoseFirstFailure(t, j); actual != expected {
		t.Errorf("cause is %q, expected %q", actual, expected)
	}
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, judgetest.New(rescue.HDU, judgetest.NewMutantProgram(rescue.HDU,
		"guards-are-free"))),
		"rule: ", "!The program is", "!expected")
}

func TestFlakyFailureReportsNoRule(t *testing.T) {
	runCount := 0
	j := judgetest.New(rescue.Puzzle, func(run *fakeRun) {
		runCount++
		if runCount == 1 {
			run.ReplaceOutput("2", "4")
		}
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j), "same output every time", "!rule")
}

func TestOverflowHintDependsOnPathLength(t *testing.T) {
	t.Parallel()
	corridor := parseBoards(rescue.HDU, "r"+strings.Repeat("x", 3000)+"a")
	cappedJudge := judgetest.New(rescue.HDU, func(run *fakeRun) {
		if run.Boards[0].Find('a', 0)-run.Boards[0].Find('r', 0) > 500 {
			run.Output = rescue.HDU.NoPath + "\n"
		}
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, cappedJudge, corridor), "each half of a long path",
		"the longest times")

	wrappingJudge := judgetest.New(rescue.HDU, func(run *fakeRun) {
		answer, _ := strconv.Atoi(strings.TrimSpace(run.Output))
		run.ReplaceOutput(strconv.Itoa(answer), strconv.Itoa(answer%256))
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, wrappingJudge, corridor), "the longest times", "char")

	// This failure depends on the goal's position, not on the path length.
	goalIndexJudge := judgetest.New(rescue.HDU, func(run *fakeRun) {
		if run.Boards[0].Find('a', 0) > 3000 {
			run.Output = rescue.HDU.NoPath + "\n"
		}
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, goalIndexJudge, corridor), "!longest")
}

func TestTimeLimitDescribesExpensiveBoard(t *testing.T) {
	multiRescuerGrid := strings.Repeat("r", 3000) + "a"
	j := judgetest.New(rescue.HDU, func(run *fakeRun) {
		if slices.ContainsFunc(run.Boards, func(b board.Board) bool { return b.Cols > 1000 }) {
			run.ExceedTimeLimit()
		}
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j, parseBoards(rescue.HDU, "ra", multiRescuerGrid)), "1x3001",
		"3000 rescuers", "!adds up")
}

func TestRuntimeMemorySuppressesArrayHint(t *testing.T) {
	j := judgetest.New(rescue.HDU, func(run *fakeRun) { run.Memory = judgetest.Limits.Memory + 1 })
	j.Program.RuntimeMemory = judgetest.Limits.Memory - process.MB
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j), "itself uses 63 MB", "!array")
}

func TestCanceledDiagnosisReturnsEmptyCause(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	j := judgetest.New(rescue.HDU, func(run *fakeRun) { run.Output = "" })
	o, _ := j.RunBoards(ctx, gen.ListSimplestBoards(rescue.HDU)...)
	cancel()
	if actual := New(ctx, j, o).FindCause(); actual.Lines != nil {
		t.Errorf("cause is %q, expected none", actual.Lines)
	}
}

// The failing case passes alone, as it would if state were not reset, but so does a rerun of the whole file.
func TestNondeterminismSuppressesStaleStateHint(t *testing.T) {
	runCount := 0
	j := judgetest.New(rescue.HDU, func(run *fakeRun) {
		runCount++
		if runCount == 1 {
			run.ReplaceOutput("3", "4")
		}
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j, parseBoards(rescue.HDU, "ra", "rxa")),
		"same output every time", "!not reset")
}

func TestLayoutIsFoundWhenProgramReadsOneCase(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.Puzzle, func(run *fakeRun) {
		run.Output = "0\n"
		if firstLine, _, _ := strings.Cut(run.Input, "\n"); strings.Contains(firstLine, " ") {
			run.Output = testutil.RunMutant("rescue", "reads-one-case", []byte("1\n"+run.Input))
		}
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j), "does not read the count line", "!wrong even")
}

// The failing case fails in isolation too, because of a second bug.
func TestStaleStateIsFoundOnBaseline(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, func(run *fakeRun) {
		firstLine, _, _ := strings.Cut(run.Output, "\n")
		run.Output = firstLine + "\n" + strings.Repeat("99\n", max(0, len(run.Boards)-1))
		run.ReplaceOutput("3\n", "4\n")
	})
	actual := diagnoseFirstFailure(t, j, parseBoards(rescue.HDU, "rxa"))
	testutil.AssertPhrases(t, actual, "The second of two small boards passes on its own", "not reset")
}

func TestHiddenCodeWarningIsNeverSuppressed(t *testing.T) {
	t.Parallel()
	for expected, program := range map[string]func(*fakeRun){
		"rule: a guard":      judgetest.NewMutantProgram(rescue.HDU, "guards-are-free"),
		"wrong with a guard": newTimesTenProgram(newCharsPredicate("x")),
	} {
		j := judgetest.New(rescue.HDU, program)
		warning := toolchain.Warning{File: "a.c", Line: 7, Text: "comment", IsLikelyBug: true, HidesCode: true}
		j.Program.Warnings = []toolchain.Warning{warning}
		actual := diagnoseFirstFailure(t, j)
		if !strings.Contains(actual, expected) || strings.Count(actual, "a.c:7: comment") != 1 {
			t.Errorf("cause is %q, expected %q and the warning once", actual, expected)
		}
	}
}
