package judge_test

import (
	"strings"
	"testing"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/judgetest"
	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

func TestVerdicts(t *testing.T) {
	type fakeRun = judgetest.FakeRun
	excessMemory := 2 * judgetest.Limits.Memory
	for expected, program := range map[string]func(*fakeRun){
		"AC: ": func(r *fakeRun) {
			r.Stderr = []byte("java.lang.OutOfMemoryError, caught")
		},
		"WA: case 1: expected 1, got 2": func(r *fakeRun) {
			r.Output = "2"
		},
		"RE: exit status 1": func(r *fakeRun) {
			r.Crash("")
		},
		"RE: stack overflow; signal": func(r *fakeRun) {
			r.ExitError, r.StackOverflow, r.Memory = "signal", true, excessMemory
		},
		"RE: stack overflow; exit": func(r *fakeRun) {
			r.ExitError, r.Stderr, r.Memory = "exit", []byte("java.lang.StackOverflowError"), excessMemory
		},
		"MLE: reached 128 MB": func(r *fakeRun) {
			r.Time, r.Memory = time.Hour, excessMemory
		},
		"MLE: requested more memory": func(r *fakeRun) {
			r.Output, r.Stderr = "", []byte("java.lang.OutOfMemoryError")
		},
		"TLE: took more than 1m0s": (*fakeRun).ExceedTimeLimit,
		"TLE: was still running after ten times ": func(r *fakeRun) {
			r.WallTimeExceeded, r.ExitError = true, "signal: killed"
		},
		"OLE: wrote more than 2 MB to files": func(r *fakeRun) {
			r.Time, r.ExceededOutput, r.ExceededLimit = time.Hour, process.Files, 2*process.MB
		},
	} {
		o, err := judgetest.New(rescue.HDU, program).RunBoards(t.Context(), rescue.HDU.ParseBoard("ra"))
		if err != nil || !strings.HasPrefix(string(o.Verdict)+": "+o.Detail, expected) {
			t.Errorf("outcome = %+v, err = %v; expected %s", o, err, expected)
		}
	}

	j := judgetest.New(rescue.HDU, func(r *fakeRun) { r.ExitError, r.StackOverflow = "signal", true })
	j.Program.Warnings = []toolchain.Warning{{FallsThrough: true}}
	o, _ := j.RunBoards(t.Context(), rescue.HDU.ParseBoard("ra"))
	if o.Verdict != judge.RuntimeError || o.Detail != "signal" {
		t.Errorf("missing return: verdict = %s, detail = %q; expected RE and signal", o.Verdict, o.Detail)
	}
}

func TestLoadTestSetWarnsOfWrongAnswerFile(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"10.in", "2.in", "a/x.IN", "2.out", "b.txt"} {
		testutil.WriteFile(t, dir, name, "1 2\nra\n")
	}
	testutil.WriteFile(t, dir, "10.ans", "1\r\n")
	var warnings strings.Builder
	tests, err := judgetest.NewOracle(rescue.HDU).LoadTestSet(t.Context(), dir, dir, t.TempDir(), &warnings)
	if len(tests) != 3 || err != nil || strings.Count(warnings.String(), "\n") != 1 {
		t.Fatalf("%d tests, err = %v, warnings = %q; expected 3 tests and 1 warning", len(tests), err, &warnings)
	}
	testutil.AssertPhrases(t, warnings.String(), "an error in the test set", `2.out: case 1: expected 1, got "1 2"`)
}

func TestLoadTestSetRejectsInvalidSets(t *testing.T) {
	for input, expected := range map[string]string{
		"":            "contains no test",
		"0\n":         "has no case",
		"2\nOX\n..\n": "expected a rescue grid",
	} {
		dir := t.TempDir()
		if input != "" {
			testutil.WriteFile(t, dir, "1.in", input)
		}
		_, err := judgetest.NewOracle(rescue.HDU).LoadTestSet(t.Context(), dir, dir, t.TempDir(), nil)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: err = %v, expected %q", input, err, expected)
		}
	}
}

func TestNormalizeBoardsReplacesAlternateBlankChar(t *testing.T) {
	if actual := judge.NormalizeBoards(rescue.HDU.ParseBoard("r@.a"))[0].Cells; string(actual) != "r..a" {
		t.Errorf("cells = %s, expected r..a", actual)
	}
}
