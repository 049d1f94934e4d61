package grade

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/judgetest"
	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Main(m) }

func newGrader(t *testing.T, inputs ...string) *Grader {
	g := &Grader{Oracle: judgetest.NewOracle(rescue.HDU), Runner: toolchain.NewRunner(t.TempDir())}
	t.Cleanup(g.Runner.Close)
	g.Policy.JudgeLimits = process.Limits{Time: time.Minute, Memory: 150 * process.MB}
	for i, input := range inputs {
		test, _ := g.Oracle.ParseTest(t.Context(), string(rune('1'+i))+".in", []byte(input))
		g.Tests = append(g.Tests, test)
	}
	return g
}

// This test starts real processes.
func TestGradeAllReportsEachVerdict(t *testing.T) {
	testutil.SkipIfShort(t)
	g := newGrader(t, "1 2\nra\n", "1 3\nrxa\n")
	var class []Submission
	for _, line := range []string{
		"张三 solve=hdu",
		"b solve=hdu:guards-are-free",
		"c exit=1",
		"d allocate=250 sleep",
		"\x1b write-loop=1",
	} {
		words := strings.Fields(line)
		class = append(class, Submission{Name: words[0], Command: testutil.HelperProcess(words[1:]...)})
	}
	class = append(class, Submission{Name: "e\u3000f", Path: t.TempDir()})
	table := NewTable(g.Tests, []string{"program"})
	actual := table.FormatHeader()
	var scores []*Score
	err := g.GradeAll(t.Context(), class, func(s *Score) error {
		actual += table.FormatScoreRow(s)
		scores = append(scores, s)
		return nil
	})
	const expected = "program  score  1   2\n" +
		"张三       2/2  AC  AC\n" +
		"b          1/2  AC  WA\n" +
		"c          0/2  RE  RE\n" +
		"d          0/2  MLE MLE\n" +
		"\"\\x1b\"     0/2  OLE OLE\n" +
		"e\u3000f       ?/2  not run\n"
	if actual != expected || err != nil {
		t.Fatalf("err = %v, table:\n%s\nexpected:\n%s", err, actual, expected)
	}
	testutil.AssertPhrases(t, table.FormatTestRow(scores[1].Outcomes[1]), "2.in     WA ",
		" MB  case 1: expected 3, got 2\n")
	testutil.AssertPhrases(t, "["+table.FormatCauseRow(scores[0])+table.FormatCauseRow(scores[1]),
		"[b        WA: rule: a guard can be killed")
	testutil.AssertPhrases(t, table.FormatCauseRow(scores[2]), "RE: The program is wrong even on an empty grid",
		"exit status 1", "!expected  ")
	testutil.AssertPhrases(t, string(scores[1].EncodeJSON(2)),
		`{"program":"b","verdict":"WA","passed":1,"total":2,"cause":"rule: `,
		`"case":1,"expected":"3","got":"2"}]}`)
	if line := (&Score{Name: "\xff", Err: &toolchain.CompileError{Output: "no"}}).EncodeJSON(2); !json.Valid(line) {
		t.Errorf("line = %s, expected valid JSON", line)
	}
}

func TestTestsRunConcurrently(t *testing.T) {
	g := newGrader(t, "1 2\nra\n", "1 2\nar\n")
	if g.Runner.CoreCount() < 2 {
		t.Skip("needs two cores")
	}
	s, err := g.GradeSubmission(t.Context(),
		&Submission{Command: testutil.HelperProcess("barrier="+t.TempDir(), "stdout=1")},
		nil)
	if err != nil || s.Verdict != judge.Accepted {
		t.Errorf("score = %+v, err = %v; expected AC", s, err)
	}
}

func TestCommandFailureIsConfirmedExclusively(t *testing.T) {
	g := newGrader(t, "1 2\nra\n", "1 2\nar\n", "2 1\nr\na\n", "2 1\na\nr\n")
	lockPath := filepath.Join(t.TempDir(), "lock")
	s, err := g.GradeSubmission(t.Context(), &Submission{Command: testutil.HelperProcess("lock="+lockPath, "stdout=1")},
		nil)
	if err != nil || s.Verdict != judge.Accepted {
		t.Errorf("score = %+v, err = %v; expected AC", s, err)
	}
}

// gradeFakeProgram scores a program that starts no process.
func gradeFakeProgram(t *testing.T, program func(*judgetest.FakeRun), inputs ...string) *Score {
	g := newGrader(t, inputs...)
	if g.Runner.CoreCount() < 2 {
		t.Skip("needs two cores")
	}
	run := g.newGradingRun(nil)
	run.judge = judgetest.New(rescue.HDU, program)
	if err := run.runTests(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	return run.finalizeScore(t.Context())
}

func TestScoreIsIndependentOfTestOrder(t *testing.T) {
	const slowInput, contendedInput, starvedInput = "1 4\nr..a\n", "1 5\nr...a\n", "1 6\nr....a\n"
	program := func(run *judgetest.FakeRun) {
		if run.Input == slowInput || run.Input == contendedInput && !run.Exclusive {
			run.ExceedTimeLimit()
		}
		run.WallTimeExceeded = run.Input == starvedInput && !run.Exclusive
	}
	for _, inputs := range [][]string{
		{slowInput, contendedInput, starvedInput},
		{contendedInput, starvedInput, slowInput},
		{starvedInput, slowInput, contendedInput},
	} {
		if s := gradeFakeProgram(t, program, inputs...); s.CountPassed() != 2 {
			t.Errorf("%q: passed count = %d, expected 2", inputs, s.CountPassed())
		}
	}
}

func TestInfiniteLoopIsConfirmedOnce(t *testing.T) {
	const input, starvedInput = "1 4\nr..a\n", "1 6\nr....a\n"
	exclusiveRunCount := 0
	s := gradeFakeProgram(t, func(run *judgetest.FakeRun) {
		if run.Input == starvedInput {
			run.WallTimeExceeded = !run.Exclusive
			return
		}
		run.ExceedTimeLimit()
		if run.Exclusive {
			exclusiveRunCount++
		}
	}, input, input, input, starvedInput)
	if s.Verdict != judge.TimeLimit || s.CountPassed() != 1 || exclusiveRunCount != 1 {
		t.Errorf("verdict = %s, passed count = %d, exclusive run count = %d; expected TLE, 1 and 1",
			s.Verdict, s.CountPassed(), exclusiveRunCount)
	}
}

func TestFirstFailureDeterminesVerdict(t *testing.T) {
	s := gradeFakeProgram(t, func(run *judgetest.FakeRun) {
		run.ReplaceOutput("3\n", "4\n")
		if strings.HasPrefix(run.Input, "1 5") {
			run.Crash("")
		}
	}, "1 2\nra\n", "1 4\nr..a\n", "1 5\nr...a\n")
	if s.Verdict != judge.WrongAnswer {
		t.Errorf("verdict = %s, expected WA", s.Verdict)
	}
}

func TestCommandIsDiagnosedExclusively(t *testing.T) {
	s := gradeFakeProgram(t, func(run *judgetest.FakeRun) {
		judgetest.NewMutantProgram(rescue.HDU, "guards-are-free")(run)
		if !run.Exclusive {
			run.Crash("")
		}
	}, "1 3\nrxa\n")
	testutil.AssertPhrases(t, strings.Join(s.Cause, "\n"), "rule: a guard")
}

func TestRunOrderedBoundsLookahead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var startedJobCount atomic.Int32
		job := func(context.Context, int) (int32, error) { return startedJobCount.Add(1), nil }
		runOrdered(t.Context(), 2000, 2, job, func(int32) error {
			synctest.Wait()
			return io.ErrClosedPipe
		})
		if startedJobCount.Load() > 40 {
			t.Errorf("%d jobs started, expected at most 40", startedJobCount.Load())
		}
	})
}

func TestRunOrderedStopsAfterError(t *testing.T) {
	var startedJobCount atomic.Int32
	job := func(ctx context.Context, i int) (int, error) {
		startedJobCount.Add(1)
		if i > 0 {
			<-ctx.Done()
		}
		return i, nil
	}
	err := runOrdered(t.Context(), 100, 2, job, func(int) error { return io.ErrClosedPipe })
	if err != io.ErrClosedPipe || startedJobCount.Load() > 4 {
		t.Errorf("err = %v after %d jobs, expected io.ErrClosedPipe after at most 4", err, startedJobCount.Load())
	}
}

func TestCSVEscapesFormulas(t *testing.T) {
	csvText := string(EncodeCSVHeader())
	for _, name := range []string{"=1+1", " @x", "-2", "+a", "\tb", "2024001 张三", `a,"b"`} {
		csvText += string((&Score{Name: name, Verdict: NotRun, Cause: []string{name + ".c:1: x", "y"}}).EncodeCSV(20))
	}
	body, hasBOM := strings.CutPrefix(csvText, "\uFEFF")
	rows, err := csv.NewReader(strings.NewReader(body)).ReadAll()
	if !hasBOM || err != nil || strings.Join(rows[0], " ") != "name passed total verdict cause" {
		t.Fatalf("err = %v, CSV = %q; expected a BOM and the header row", err, csvText)
	}
	const expectedRow = "2024001 张三||20|not run|2024001 张三.c:1: x; y"
	if actual := strings.Join(rows[6], "|"); actual != expectedRow {
		t.Errorf("row = %s, expected %s", actual, expectedRow)
	}
	for _, cell := range slices.Concat(rows...) {
		if strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@\t\r") == 0 {
			t.Errorf("cell %q starts with a formula character, expected an apostrophe", cell)
		}
	}
}

func TestPassedCountIsOmittedWithoutMark(t *testing.T) {
	for hasMark, expected := range map[bool][]string{
		false: {"a,,20,CE", `"passed":null`, "?/0"},
		true:  {"a,0,20,CE", `"passed":0`, "0/0"},
	} {
		s := &Score{Name: "a", Verdict: judge.CompileError, HasMark: hasMark, Err: io.EOF}
		testutil.AssertPhrases(t, string(s.EncodeCSV(20))+string(s.EncodeJSON(20))+NewTable(nil, nil).FormatScoreRow(s),
			expected...)
	}
}

func TestNonUTF8NamesAreEscaped(t *testing.T) {
	s := &Score{Name: "\xd5\xc5", SourcePath: "\xc0\xee.c"}
	testutil.AssertPhrases(t, string(s.EncodeJSON(1)), `"program":"\"\\xd5\\xc5\""`, `"source":"\"\\xc0\\xee.c\""`)
	testutil.AssertPhrases(t, string(s.EncodeCSV(1)), `\xd5\xc5`, `\xc0\xee.c`)
	testutil.AssertPhrases(t, NewTable(nil, nil).FormatScoreRow(s), `\xd5\xc5`)
}

func TestCSVEscapesValueLikeNames(t *testing.T) {
	for names, isEscaped := range map[string]bool{
		"0012 202400112233445519 202400112233 1e5 1.10 3-4 2024/1/2 12:30 5% (12) TRUE mar1 1-Sept ２０２４ 3月4日": true,
		"12 20240011223 12.cpp 0012张三 0012-zhang may e mark1 B2024001":                                        false,
	} {
		for name := range strings.FieldsSeq(names) {
			if row := string((&Score{Name: name}).EncodeCSV(1)); strings.HasPrefix(row, "'") != isEscaped {
				t.Errorf("row = %q, expected isEscaped = %v", row, isEscaped)
			}
		}
	}
}

func TestFormatReasonJoinsLines(t *testing.T) {
	s := &Score{Cause: []string{"a.py:1: ValueError: x.; y", "It fails."}, SourcePath: "a.py"}
	const expected = "a.py:1: ValueError: x.; y; It fails; the source is a.py"
	if actual := s.formatReason(); actual != expected {
		t.Errorf("reason = %q, expected %q", actual, expected)
	}
}

func TestFirstTimeoutIsRerunWithDoubledLimit(t *testing.T) {
	const input = "1 4\nr..a\n"
	timeLimit := judgetest.Limits.Time
	for expected, program := range map[string]func(*judgetest.FakeRun){
		"took 90.000s of 1m0s; its answers were right": func(*judgetest.FakeRun) {},
		"took 90.000s of 1m0s, and then got WA: case 1: expected 3, got 4": func(run *judgetest.FakeRun) {
			run.Output = "4"
		},
		"took more than 2m0s, twice the limit": func(run *judgetest.FakeRun) { run.Time = 2*timeLimit + 1 },
	} {
		s := gradeFakeProgram(t, func(run *judgetest.FakeRun) {
			if run.Input == input {
				run.Time = timeLimit * 3 / 2
				program(run)
			}
		}, input, input)
		if s.CountPassed() != 0 || s.Outcomes[0].Detail != expected || s.Outcomes[1].Detail != "took more than 1m0s" {
			t.Errorf("details = %q and %q, expected first %q", s.Outcomes[0].Detail, s.Outcomes[1].Detail, expected)
		}
	}
}

func TestCrashRowHasErrorAndLine(t *testing.T) {
	s := gradeFakeProgram(t, func(run *judgetest.FakeRun) {
		run.Crash("Traceback (most recent call last):\n  File \"a.py\", line 9, in f\nNameError: x\n")
	}, "1 2\nra\n")
	testutil.AssertPhrases(t, NewTable(nil, nil).FormatTestRow(s.Outcomes[0]), "exit status 1; a.py:9: NameError: x")
}
