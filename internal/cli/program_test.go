package cli

import (
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/grade"
	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
	"knightpath/internal/text"
)

// largeLimits sets limits that a loaded machine does not reach, even with the race detector.
const largeLimits = " --time-limit 1m --memory-limit 1GB "

func buildHelperArgs(steps ...string) []string {
	return append([]string{"--"}, testutil.HelperProcess(steps...)...)
}

// enterTempDir changes to an empty working directory, and checks at cleanup that no temporary file remains.
func enterTempDir(t *testing.T) {
	tempDir := t.TempDir()
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", tempDir)
	t.Setenv("TMP", tempDir)
	t.Cleanup(func() {
		if remainingEntries, _ := os.ReadDir(tempDir); len(remainingEntries) > 0 {
			t.Errorf("temporary files were not removed: %v", remainingEntries)
		}
	})
}

func TestStressReportsMutantRule(t *testing.T) {
	enterTempDir(t)
	runCommand(t, "", "stress knight --seed 7 --for 5s --save small.in"+largeLimits,
		buildHelperArgs("solve=knight:start-not-checked")...).
		assertOutput(1,
			`(?s)^WA.*\nrule: if the start is attacked.*\n`+
				`knightpath stress knight --seed 7 --for 5s --time-limit 1m0s --memory-limit 1024MB `+
				`-- .* helper-process `, `^$`)
	if actual := readFile("small.in"); !strings.HasPrefix(actual, "3\n") || len(actual) != 14 {
		t.Errorf("saved %q, expected a 3x3 board of 14 bytes", actual)
	}
	runCommand(t, "", "stress knight --input small.in --save ./small.in -- x").
		assertOutput(2, `^$`, `would overwrite the --input`)
	runCommand(t, "", "stress knight --save small.in -- x small.in").
		assertOutput(2, `^$`, `would overwrite the program`)
	runCommand(t, "", "stress hdu --input small.in", buildHelperArgs()...).
		assertOutput(2, `^$`, `expected a rescue grid`)
	runCommand(t, "", "stress hdu -- no-such-program").assertOutput(2, `^$`, `cannot run`)
}

func TestStressWithInputFlag(t *testing.T) {
	testutil.SkipIfShort(t)
	enterTempDir(t)
	runCommand(t, "1 2\nra\n", "stress hdu --input -"+largeLimits, buildHelperArgs("stdout=1")...).assertOutput(0,
		`^no failure found: 1 file and 1 case passed \(--input -\)\n`+
			`largest board 1x2; worst time .* of 1024 MB\n$`, `^$`)
	runCommand(t, "1 2\nra\n", "stress hdu --input - --save no/such"+largeLimits, buildHelperArgs("stdout=2")...).
		assertOutput(2, `^$`, `cannot write`)
	runCommand(t, "1 2\nra\n", "stress hdu --input - --save -"+largeLimits,
		buildHelperArgs("stdout=2")...).assertOutput(1,
		`^<stdin>: WA: case 1: expected 1, got 2\n1 2\nra\nWA `, `^$`)
	runCommand(t, "1 2\nra\n", "stress hdu --input - --save unused"+largeLimits, buildHelperArgs("stdout=1")...).
		assertOutput(0, ``, `^$`)
	if remainingEntries, _ := os.ReadDir("."); len(remainingEntries) > 0 {
		t.Errorf("wrote %v, expected no files", remainingEntries)
	}
}

func TestStressSuggestsDistinctSavePath(t *testing.T) {
	enterTempDir(t)
	// The title line causes the failure, and the canonical encoding passes, so the input is not minimized.
	writeFile(t, ".", "failing.in", "Title\n30 1\nr\n"+strings.Repeat(".\n", 28)+"a\n")
	runCommand(t, "", "stress hdu --input failing.in"+largeLimits, buildHelperArgs("solve=hdu")...).
		assertOutput(1, `--input failing.in --save smaller.in `, `^$`)
}

func TestDefaultLimitsMatchStatement(t *testing.T) {
	for puzzle, expected := range map[string]string{"knight": "3s 512 MB", "rescue": "1s 64 MB", "hdu": "1s 32 MB"} {
		f := newProgramRun(newEnv(nil, nil, nil))
		f.parse([]string{puzzle, "a.cpp"})
		limits := toolchain.NewProgram([]string{"a.out"}, f.newPolicy()).Limits
		if actual := limits.Time.String() + " " + limits.Memory.String(); actual != expected {
			t.Errorf("%s: limits %s, expected %s", puzzle, actual, expected)
		}
	}
	for puzzle, expected := range map[string]string{"knight": "3s 512 MB", "rescue": "3s 80 MB"} {
		f := newProgramRun(newEnv(nil, nil, nil))
		f.parse([]string{puzzle, "a.py"})
		limits := toolchain.NewProgram([]string{"python3"}, f.newPolicy()).Limits
		actual := limits.Time.String() + " " + limits.Memory.String()
		if actual != expected || f.newPolicy().RejectsOptimizePragma != (puzzle == "knight") {
			t.Errorf("%s: Python limits %s, expected %s; policy %+v", puzzle, actual, expected, f.newPolicy())
		}
	}
	for arg, expected := range map[string]process.Bytes{
		"65536kB": 64 * process.MB, "1.5G": 1536 * process.MB, "0MB": 0, "MB": 0,
	} {
		if actual, isValid := parseMemory(arg); actual != expected || isValid != (expected > 0) {
			t.Errorf("%s: actual %v (valid: %v), expected %v", arg, actual, isValid, expected)
		}
	}
}

func TestJudgeUsesGeneratedSuiteByDefault(t *testing.T) {
	enterTempDir(t)
	runCommand(t, "", "judge rescue"+largeLimits, buildHelperArgs("solve=rescue:reads-one-case")...).assertOutput(1,
		`^(rescue\d\d.in  WA .* case 2: .*\n){20}WA 0/20\n`+
			`The program prints one answer.*\n(Add --fail-fast.*\n)?Add --save FILE.*\n`+
			`To find.*\nknightpath stress rescue --time`,
		`^$`)
	if remainingEntries, _ := os.ReadDir("."); len(remainingEntries) > 0 {
		t.Errorf("wrote %v, expected no files", remainingEntries)
	}
}

func TestJudgeWithTestsFlag(t *testing.T) {
	testutil.SkipIfShort(t)
	enterTempDir(t)
	os.Mkdir("t", 0o777)
	writeFile(t, "t", "2.in", "1 2\r\nra")
	writeFile(t, "t", "10.in", "1 3\nrxa\n")
	writeFile(t, "t", "10.out", "2\n")
	const warningPattern = `^an error in the test set: t.10.out: case 1: expected 3, got 2.*\n` +
		`note: the clean form differs from the saved file for 1 of 2 tests.*\n$`
	runCommand(t, "", "judge hdu --tests t"+largeLimits, buildHelperArgs("solve=hdu")...).
		assertOutput(0, `^t.2.in   AC .*\nt.10.in  AC .*\nAC 2/2\n$`, warningPattern)
	runCommand(t, "", "judge hdu --tests t"+largeLimits, buildHelperArgs("size")...).assertOutput(1,
		`expected 1, got 7\n(?s:.*)knightpath stress hdu --input t.2.in `, warningPattern)
	runCommand(t, "", "judge hdu --json --tests t"+largeLimits, buildHelperArgs("stdout=1")...).
		assertOutput(1, `^{.*"verdict":"WA","passed":1,"total":2,.*}\n$`, warningPattern)
	runCommand(t, "", "judge hdu --csv --tests t"+largeLimits, buildHelperArgs("size")...).
		assertOutput(1, `,0,2,WA,`, warningPattern)
	runCommand(t, "1 2\nra\n", "judge hdu --tests -"+largeLimits, buildHelperArgs("stdout=2")...).
		assertOutput(1, `^-  WA (?s:.*) --input - `, `^$`)
	runCommand(t, "", "judge hdu --tests missing", buildHelperArgs()...).assertOutput(2, `^$`, `missing: cannot open`)
	runCommand(t, "", "judge hdu --tests t missing.c").assertOutput(2, `^$`, `missing.c: cannot read`)
}

func TestJudgeGradesMultipleSubmissions(t *testing.T) {
	testutil.RequireTool(t, "gcc")
	enterTempDir(t)
	const sourceTemplate = "#include <stdio.h>\nint main(void) { FREOPEN; puts(\"1\"); return 0; }"
	writeFile(t, ".", "1.in", "1 2\nra\n")
	writeFile(t, ".", "mine.out", "original")
	writeFile(t, ".", "-a b.c", strings.Replace(sourceTemplate, "FREOPEN", "", 1))
	writeFile(t, ".", "bad.c", "int main( {")
	writeFile(t, ".", "李.c", strings.Replace(sourceTemplate, "FREOPEN", `freopen("mine.out", "w", stdout)`, 1))

	runCommand(t, "", "judge hdu --tests 1.in"+largeLimits, "bad.c", "李.c", "-a b.c").assertOutput(1,
		`^  1  1.in\n\nprogram  score  1\nbad.c      \?/1  CE\n李.c       0/1  WA\n-a b.c     1/1  AC\n`+
			`\nbad.c    CE: bad.c:1: .*\n李.c     WA: 李.c:2: freopen .*\n\nNo mark for 1 of 3.*\n$`, `^$`)
	if readFile("mine.out") != "original" {
		t.Errorf(`mine.out contains %q, expected "original"`, readFile("mine.out"))
	}
	runCommand(t, "", "judge hdu --tests 1.in bad.c").assertOutput(1, `^CE 0/1\nbad.c:1: .*\n$`, `bad.c:1:`)
	runCommand(t, "", "judge hdu --csv --tests 1.in bad.c").assertOutput(1, `bad.c,0,1,CE`, `^$`)
	runCommand(t, "", "stress hdu bad.c").assertOutput(2, `^$`, `(?s)bad.c:1:.*CE \(compile error\): bad.c:1: `)

	writeFile(t, "class/1 张三", "src/main.c", readFile("-a b.c"))
	writeFile(t, "class/2", "main.pas", "")
	writeFile(t, "class", "Thumbs.db", "")
	runCommand(t, "", "judge hdu --tests 1.in class --csv --output scores.csv"+largeLimits).assertOutput(1, `^$`, `^$`)
	testutil.AssertPhrases(t, readFile("scores.csv"),
		"\uFEFFname,passed,total,verdict,cause\r\n1 张三,1,1,AC,\r\n2,,1,not run,", "main.pas")
	runCommand(t, "", "judge hdu --tests 1.in class --output 1.in").assertOutput(2, `^$`, `would replace the input`)
	runCommand(t, "", "judge hdu class --output", "class/1 张三/src/main.c").
		assertOutput(2, `^$`, `would replace the input`)
	os.Mkdir("empty", 0o777)
	runCommand(t, "", "judge hdu empty").assertOutput(2, `^$`, `no submission`)
	runCommand(t, "", "judge hdu class.zip").assertOutput(2, `^$`, `extract it`)

	// The output file of an earlier run is not a submission, and a terminal receives the table too.
	writeFile(t, "class", "scores.csv", "old")
	var terminal strings.Builder
	env := newEnv(nil, io.Discard, io.Discard)
	env.terminal = &terminal
	env.Run(strings.Fields("judge hdu --tests 1.in class --csv --output class/scores.csv" + largeLimits))
	testutil.AssertPhrases(t, terminal.String()+readFile("class/scores.csv"), "1/1  AC\n", ",1,1,AC,", "!scores.csv")
	os.Remove("class/scores.csv")

	t.Setenv("PATH", "")
	runCommand(t, "", "judge hdu --tests 1.in class").
		assertOutput(2, `1 张三     \?/1  not run\n2          \?/1  not run\n(?s:.*)No mark for 2 of 2.*\n$`,
			`not on the PATH`)
}

func TestStressReportsUndefinedBehaviorOfAcceptedProgram(t *testing.T) {
	testutil.RequireTool(t, "gcc")
	if runtime.GOOS != "linux" {
		t.Skip("requires gcc with its sanitizers")
	}
	enterTempDir(t)
	writeFile(t, ".", "a.c", "#include <stdio.h>\nchar row[3];\nint main() { scanf(\"%*d%*d%s\", row); puts(\"2\"); }")
	runCommand(t, "1 3\nr.a\n", "stress hdu --input - a.c"+largeLimits).
		assertOutput(0, `^no failure(?s:.*)\nnote: .*\na.c:3: .*'row'\n$`, `^$`)
}

func TestJudgeNormalizesInput(t *testing.T) {
	enterTempDir(t)
	// The helper prints the size of its input. The normalized input has 9 bytes.
	for input, expectedNote := range map[string]string{
		"1\n1 2\nra\n":             `^$`,
		"\uFEFFTitle\r\n1 2\r\nra": `^note: .* 1 of 1 test; .*\n$`,
		"1\n\n1 2 \nr a\n\n\n":     `^note: .* 1 of 1 test; .*\n$`,
	} {
		writeFile(t, ".", "1.in", input)
		runCommand(t, "", "judge rescue --json --tests 1.in"+largeLimits, buildHelperArgs("size")...).
			assertOutput(1, `"got":"9"`, expectedNote)
	}
	writeFile(t, ".", "1.in", "1 3\r\nrra\r\n")
	runCommand(t, "", "judge rescue --csv --tests 1.in"+largeLimits, buildHelperArgs("stdout=2")...).
		assertOutput(1, `,0,1,WA,`, `violates the statement.*1.in \(clean form\):3:2: .*rescuer`)
}

func TestJudgeFailFastPrintsNoScore(t *testing.T) {
	enterTempDir(t)
	mutantArgs := buildHelperArgs("solve=rescue:guards-are-free")
	runCommand(t, "", "judge rescue --fail-fast --save failing.in"+largeLimits, mutantArgs...).assertOutput(1,
		`^rescue01.in  WA .*\nWA; stopped at the first failing test, so there is no score\n`+
			`rule: a guard.*\nTo find`, `^$`)
	runCommand(t, "", "judge rescue --fail-fast --json --tests failing.in"+largeLimits, mutantArgs...).
		assertOutput(1, `"verdict":"WA","passed":null`, `^$`)
	runCommand(t, "", "judge rescue --fail-fast --tests failing.in --save unused.in"+largeLimits,
		buildHelperArgs("solve=rescue")...).assertOutput(0, `\nAC 1/1\n$`, `^$`)
	if _, err := os.Stat("unused.in"); err == nil {
		t.Error("--save wrote a file for an accepted program")
	}
	runCommand(t, "", "judge rescue --tests failing.in --save failing.in -- x").
		assertOutput(2, `^$`, `--save would replace the input`)
	runCommand(t, "", "judge rescue --save a --output ./a -- x").assertOutput(2, `^$`, `the same file`)
	runCommand(t, "", "judge rescue --fail-fast .").assertOutput(2, `^$`, `not to a class`)
	runCommand(t, "", "judge rescue --save x a.c b.c").assertOutput(2, `^$`, `not to a class`)
}

func TestJudgeSavesReportedBoard(t *testing.T) {
	testutil.SkipIfShort(t)
	enterTempDir(t)
	report := runCommand(t, "", "judge hdu --fail-fast --save failing.in"+largeLimits, buildHelperArgs("exit=1")...)
	_, rows, _ := strings.Cut(readFile("failing.in"), "\n")
	report.assertOutput(1, regexp.QuoteMeta("On "+strings.Join(strings.Fields(rows), "/")+" "), `^$`)
}

func TestNextStepsDependOnVerdictAndElapsedTime(t *testing.T) {
	outcomes := []*judge.Outcome{{Verdict: judge.TimeLimit}, {Verdict: judge.WrongAnswer}}
	for outcomeCount, phrases := range map[int][]string{
		1: {"!stress", "!--fail-fast"},
		2: {"stress hdu", "which took 4s"},
	} {
		j := &judgeRun{programRun: newProgramRun(nil), testsPath: new("")}
		j.puzzle = rescue.HDU
		var out text.Buffer
		j.writeNextSteps(&out, &grade.Score{Outcomes: outcomes[:outcomeCount]},
			time.Duration(2*outcomeCount)*time.Second)
		testutil.AssertPhrases(t, string(out), phrases...)
	}
}
