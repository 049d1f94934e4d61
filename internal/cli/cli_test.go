package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"knightpath/internal/puzzle/batch"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

func TestMain(m *testing.M) { testutil.Main(m) }

const (
	samplePath      = "../../testdata/samples/knight-2.in"
	unreachableGrid = "1 3\nr#a\n"
)

// solveCommand is a stub for the default command of package main.
var solveCommand = &Command{Help: MainHelp, Run: func(env *Env, args []string) error {
	files, err := env.ParseSolveArgs(args)
	if err != nil {
		return err
	}
	return env.WriteOutput(files.Output, files.Inputs, func(writer io.Writer) error {
		job := batch.Job{Boards: env.OpenInputs(files.Format, files.Inputs), Print: format.PrintAnswer, Output: writer}
		return batch.Solve(context.Background(), job)
	})
}}

func newEnv(stdin io.Reader, stdout, stderr io.Writer) *Env {
	return &Env{
		Stdin:    stdin,
		Stdout:   stdout,
		Stderr:   stderr,
		Commands: []*Command{solveCommand, Judge, Stress, Check, Explain, Gen, Validate},
		Puzzles:  []*board.Puzzle{knight.Puzzle, rescue.Puzzle, rescue.HDU},
	}
}

// A commandResult holds the arguments, exit status and output of one invocation.
type commandResult struct {
	t              *testing.T
	args           []string
	status         Status
	stdout, stderr string
}

// runCommand runs the command whose arguments are the fields of line, followed by extraArgs.
func runCommand(t *testing.T, stdin, line string, extraArgs ...string) commandResult {
	var stdout, stderr strings.Builder
	args := append(strings.Fields(line), extraArgs...)
	status := newEnv(strings.NewReader(stdin), &stdout, &stderr).Run(args)
	return commandResult{t, args, status, stdout.String(), stderr.String()}
}

// assertOutput checks the exit status, and matches stdout and stderr against regular expressions.
func (r commandResult) assertOutput(status Status, stdout, stderr string) commandResult {
	r.t.Helper()
	matches := regexp.MustCompile(stdout).MatchString(r.stdout) && regexp.MustCompile(stderr).MatchString(r.stderr)
	if r.status != status || !matches {
		r.t.Errorf("%q: status %d, expected %d\n--- stdout, expected %s\n%.2000s--- stderr, expected %s\n%.2000s",
			r.args, r.status, status, stdout, r.stdout, stderr, r.stderr)
	}
	return r
}

var writeFile = testutil.WriteFile

func readFile(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return "(missing)"
	}
	return string(data)
}

func TestUsageErrors(t *testing.T) {
	for line, expected := range map[string]string{
		"--bogus":                                `^knightpath: unknown flag --bogus \(see knightpath --help\)\n$`,
		"-v":                                     `unknown flag -v `,
		"--format":                               `--format needs a value`,
		"-format chess":                          `"chess" for -format: expected one of knight, rescue, hdu`,
		"--format knight explain":                `must come first`,
		"--output= x":                            `expected a non-empty path`,
		"explain --svg --json":                   `mutually exclusive`,
		"explain --case 0":                       `at least 1`,
		"explain --case -x":                      `value "-x" for --case`,
		"gen":                                    `expected a puzzle: knight, rescue, hdu`,
		"gen chess":                              `unknown puzzle "chess"`,
		"gen knight extra":                       `unexpected argument "extra"`,
		"gen knight --size 201":                  `expected 2 to 200`,
		"gen knight --seed -1":                   `at least 0`,
		"gen knight --kind maze":                 `unknown kind`,
		"gen knight --suite x --size 8":          `cannot be combined with --kind`,
		"gen knight --suite x --output y":        `--output does not apply`,
		"gen knight --icpc":                      `requires --suite`,
		"stress knight":                          `expected a source file, or --`,
		"stress knight ./a.out":                  `a.out is not a source file \(.cpp .*expected -- before`,
		"stress knight python3 -u a.py":          `python3 is not a source`,
		"stress knight a.cpp b.cpp":              `one source`,
		"stress knight --for 10 -- x":            `such as 10s`,
		"stress knight --memory-limit 64 -- x":   `such as 64MB`,
		"stress knight --input a.in b.in -- x":   `unexpected argument "b.in"`,
		"stress knight --input a --seed 1 a.cpp": `do not apply`,
		"judge knight a.cpp notes.txt":           `notes.txt is not a source file.*its directory`,
		"judge knight --csv --json a.cpp":        `mutually exclusive`,
		"stress knight .":                        `one source`,
		"check " + samplePath:                    `expected an input file and an output file`,
		"check - -":                              `only one`,
	} {
		runCommand(t, "", line).assertOutput(2, `^$`, expected)
	}
}

func TestHelp(t *testing.T) {
	runCommand(t, "", "--help").
		assertOutput(0, `(?s)knightpath judge \.\.\..*knightpath validate \.\.\..*Examples:`, `^$`)
	runCommand(t, "", "gen -h").assertOutput(0, `(?s)sealed.*maze`, `^$`)
	runCommand(t, "", "stress knight --help").assertOutput(0, `--memory-limit`, `^$`)
	runCommand(t, "", "--version").assertOutput(0, `^knightpath \d`, `^$`)
	for _, command := range newEnv(nil, nil, nil).Commands[1:] {
		runCommand(t, "", "help "+command.Name).assertOutput(0, `^Usage: knightpath `+command.Name, `^$`)
	}
}

func TestSolve(t *testing.T) {
	runCommand(t, unreachableGrid, samplePath+" - "+samplePath).assertOutput(0, `^7\nImpossible\n7\n$`, `^$`)
	runCommand(t, unreachableGrid, "- --format hdu").
		assertOutput(0, `^Poor ANGEL has to stay in the prison all his life.\n$`, `^$`)
	runCommand(t, unreachableGrid, "--format=knight "+samplePath+" -").
		assertOutput(1, `^7\n$`, `^<stdin>:1: case 1: .*expected a knight board`)
	runCommand(t, "", "--format rescue "+samplePath).assertOutput(1, `^$`, `expected a rescue grid`)
	runCommand(t, "2\n"+unreachableGrid, "- "+samplePath).
		assertOutput(1, `^Impossible\n$`, `expected 2, the case count declared on line 1`)
	runCommand(t, "", samplePath+" missing\x1b "+samplePath).assertOutput(1, `^7\n$`, `^"missing\\x1b": cannot open`)
	runCommand(t, "", "explian").
		assertOutput(1, `^$`, `^explian: cannot open.*the commands are judge, stress, check, explain`)
	runCommand(t, "", "..").assertOutput(1, `^$`, `^\.\.: cannot read`)
	runCommand(t, "", "-- --help").assertOutput(1, `^$`, `^--help: cannot open`)
	runCommand(t, "0\n", "").assertOutput(0, `^$`, `^$`)
}

func TestExplain(t *testing.T) {
	runCommand(t, unreachableGrid, "explain --json --case 2 "+samplePath+" -").
		assertOutput(0, `^{"case":2,"puzzle":"rescue",.*\n$`, `^$`)
	runCommand(t, unreachableGrid+"?", "explain --case 1").assertOutput(0, `^case 1`, `^$`)
	runCommand(t, unreachableGrid+"?", "explain").assertOutput(1, `^case 1`, `unexpected text "\?" after case 1`)
	runCommand(t, unreachableGrid+unreachableGrid, "explain --case 3").assertOutput(1, `^$`, `the input has 2 cases`)
	runCommand(t, unreachableGrid, "explain --svg").assertOutput(0, `^<svg`, `^$`)
	runCommand(t, unreachableGrid+unreachableGrid, "explain --svg").assertOutput(2, `^$`, `--case`)

	rescuerRows := "a" + strings.Repeat(strings.Repeat("r", 1000)+"\n", 1000)[1:]
	svgResult := runCommand(t, "1000 1000\n"+rescuerRows, "explain --svg").assertOutput(0, `^<svg`, `^$`)
	if len(svgResult.stdout) > 1<<20 {
		t.Errorf("the SVG of a grid of rescuers has %d bytes, expected at most 1 MiB", len(svgResult.stdout))
	}
	runCommand(t, "1001 1000\n"+rescuerRows+strings.Repeat("#", 1000), "explain --svg").
		assertOutput(1, `^$`, `1001x1000 is too large to draw`)
}

func TestValidate(t *testing.T) {
	const smallBoard = "2\nO.\n.X\n"
	runCommand(t, "", "validate ../../testdata/samples/rescue-1.in").
		assertOutput(1, `^$`, `:9:9: case 1: stray trailing space`)
	runCommand(t, smallBoard, "validate").assertOutput(0, `valid knight file, 1 case`, `^$`)
	runCommand(t, smallBoard, "validate --icpc").assertOutput(42, ``, `^$`)
	runCommand(t, smallBoard, "validate --icpc missing -").assertOutput(43, `valid knight`, `missing: cannot open`)
	runCommand(t, strings.Repeat("\n", 99), "validate").assertOutput(1, `^$`, `stopped after 50 violations`)
}

func TestGen(t *testing.T) {
	runCommand(t, "", "gen rescue --size 201 --cases 7 --kind far --seed 0").assertOutput(0, `^7\n201 201\n`, `^$`)
	firstResult := runCommand(t, "", "gen knight").assertOutput(0, ``, `^seed \d+\n$`)
	runCommand(t, "", "gen knight --"+firstResult.stderr).
		assertOutput(0, `^`+regexp.QuoteMeta(firstResult.stdout)+`$`, `^$`)

	dir := t.TempDir()
	runCommand(t, "", "gen hdu --seed 1 --suite", dir).assertOutput(0, `^$`, `wrote 20 pairs`)
	runCommand(t, "", "gen hdu --seed 2 --suite", dir).assertOutput(1, `^$`, `hdu01.in: already exists`)
	runCommand(t, "", "gen rescue --seed 1 --icpc --suite", dir).assertOutput(0, `^$`, `wrote 21 pairs`)
	runCommand(t, "", "check", dir).
		assertOutput(0, `data.sample.1.ans: correct, 2 cases\n(?s:.*)hdu20.out: correct.*\n41 files: 41 correct`, `^$`)
	runCommand(t, "", "validate", dir).assertOutput(0, `^(.*: valid .*\n){41}$`, `^$`)
	runCommand(t, "", "validate", t.TempDir()).assertOutput(1, `^$`, `contains no test`)
}

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	input := writeFile(t, dir, "1.in", "2\n1 2\nra\n1 3\nrxa\n")
	runCommand(t, "1\r\n3", "check", input, "-").assertOutput(0, `^correct, 2 cases\n$`, `^$`)
	runCommand(t, "1\n2\n5\n", "check", input, "-").assertOutput(1,
		`(?s)^case 2: expected 3, got 2\n\ncase 2: rescue grid 1x3.*\n\n`+
			`1 of 2 cases wrong; 1 extra line, from line 3\n$`,
		`^$`)
	runCommand(t, "", "check", input, "missing").assertOutput(2, `^$`, `missing: cannot open`)
	runCommand(t, "?", "check -", input).assertOutput(2, `^$`, `^<stdin>:1: `)
	runCommand(t, "", "check", dir).
		assertOutput(2, `1 file: 0 correct, 0 wrong, 1 not checked`, `1.in: no .out or .ans`)
	writeFile(t, dir, "1.ans", "1\n")
	runCommand(t, "", "check", dir).
		assertOutput(1, `1.ans: case 2: expected 3, got no more output(?s:.*)0 correct, 1 wrong`, `^$`)
	writeFile(t, dir, "1.out", "2\n")
	if result := runCommand(t, "", "check", dir); strings.Count(result.stdout, "rescue grid") != 1 {
		t.Errorf("expected exactly 1 explained case in stdout:\n%s", result.stdout)
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestStdoutWriteErrorIsReported(t *testing.T) {
	input := writeFile(t, t.TempDir(), "1.in", "1 2\nra\n")
	program := append([]string{"--"}, testutil.HelperProcess("stdout=1")...)
	for _, test := range []struct {
		args   []string
		status Status
	}{
		{nil, 1},
		{[]string{"explain", "--svg"}, 1},
		{[]string{"validate"}, 1},
		{[]string{"gen", "knight"}, 1},
		{[]string{"--help"}, 1},
		{[]string{"check", input, "-"}, 2},
		{append([]string{"stress", "hdu", "--input", input}, program...), 2},
		{append([]string{"judge", "hdu", "--tests", input}, program...), 2},
	} {
		var stderr strings.Builder
		status := newEnv(strings.NewReader("1 2\nra\n"), failingWriter{}, &stderr).Run(test.args)
		if status != test.status || !strings.Contains(stderr.String(), "<stdout>: cannot write: disk full") {
			t.Errorf("%q: status %d, stderr %q; expected %d and a write error", test.args, status, &stderr, test.status)
		}
	}
}

func TestCheckUsesPerCasePuzzle(t *testing.T) {
	input := writeFile(t, t.TempDir(), "mixed.in", "2\nOX\n..\n1 3\nr#a\n")
	runCommand(t, "-1\nImpossible\n", "check", input, "-").assertOutput(0, `2 cases`, `^$`)
	runCommand(t, "-1\n-1\n", "check", input, "-").assertOutput(1, `^case 2: expected Impossible, got -1`, `^$`)
	input = writeFile(t, t.TempDir(), "mixed.in", "1 3\nr#a\n2\nOX\n..\n")
	runCommand(t, "Impossible\n"+rescue.HDU.NoPath, "check", input, "-").assertOutput(1, `^case 2: expected -1`, `^$`)
}

func TestVersionIncludesCommitIfKnown(t *testing.T) {
	settings := []debug.BuildSetting{{Key: "GOOS", Value: "linux"}, {Key: "vcs.revision", Value: "0123456789abcdef"}}
	actual := formatVersion(settings[:1]) + "|" + formatVersion(settings)
	if actual != version+"|"+version+" (commit 0123456)" {
		t.Errorf("versions = %s; expected %s without and with commit 0123456", actual, version)
	}
}
