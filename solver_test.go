package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"knightpath/internal/puzzle/format"
	"knightpath/internal/reference"
	"knightpath/internal/testutil"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden files in testdata/explain")

func runCLI(stdin string, args ...string) (stdout, stderr string, status int) {
	var stdoutBuffer, stderrBuffer strings.Builder
	status = runCommandLine(args, strings.NewReader(stdin), &stdoutBuffer, &stderrBuffer)
	return stdoutBuffer.String(), stderrBuffer.String(), status
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// TestTestdataCases solves every NAME.in under testdata and compares the output with NAME.out. To add a case, add such
// a pair of files. Inputs in testdata/refused must also fail with one error line.
func TestTestdataCases(t *testing.T) {
	errorLinePattern := regexp.MustCompile(`^[^:]+:\d+(:\d+)?: (case \d+: )?[^\n]+; [^\n]+\n$`)
	err := filepath.WalkDir("testdata", func(path string, _ fs.DirEntry, err error) error {
		stem, isInput := strings.CutSuffix(path, ".in")
		if !isInput {
			return err
		}
		t.Run(filepath.ToSlash(stem)[len("testdata/"):], func(t *testing.T) {
			stdout, stderr, status := runCLI("", path)
			expected := strings.Fields(readFile(t, stem+".out")) // tolerates CRLF and a missing final newline
			if stdout != strings.Join(append(expected, ""), "\n") {
				t.Errorf("actual %q, expected %q", strings.Fields(stdout), expected)
			}
			hasExpectedExit := status == 0 && stderr == ""
			if filepath.Base(filepath.Dir(path)) == "refused" {
				hasExpectedExit = status == 1 && errorLinePattern.MatchString(stderr)
			}
			if !hasExpectedExit {
				t.Errorf("status %d, stderr %q; expected 0 and no error, or 1 and one error line in testdata/refused",
					status, stderr)
			}
			verifyPaths(t, path, expected)
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// verifyPaths replays the path of each case in inputFile and compares its cost with answers.
func verifyPaths(t *testing.T, inputFile string, answers []string) {
	boards, _ := format.Collect(format.NewFileStream(format.Options{Puzzles: puzzles}, []string{inputFile}, nil))
	jsonLines, _, _ := runCLI("", "explain", "--json", inputFile)
	for i, line := range strings.SplitAfter(jsonLines, "\n")[:len(answers)] {
		cost, err := testutil.VerifyPath(reference.NewGrid(&boards[i]), []byte(line))
		if err != nil || fmt.Sprint(cost) != strings.Replace(answers[i], "Impossible", "-1", 1) {
			t.Errorf("case %d: path cost %d, error %v; expected %s", i+1, cost, err, answers[i])
		}
	}
}

func TestExplainGolden(t *testing.T) {
	for path, flags := range map[string]string{
		"testdata/explain/cases.txt":  "",
		"testdata/explain/cases.json": "--json",
		"docs/route.svg":              "--svg --case 1",
		"testdata/explain/case4.svg":  "--svg --case 4",
		"testdata/explain/case7.svg":  "--svg --case 7",
		"testdata/explain/case8.svg":  "--svg --case 8",
	} {
		actual, stderr, _ := runCLI("", strings.Fields("explain testdata/explain/cases.in "+flags)...)
		if *updateGolden {
			os.WriteFile(path, []byte(actual), 0o666)
		}
		if actual != readFile(t, path) {
			t.Errorf("%s differs; review the output and run go test -update\n%s%s", path, actual, stderr)
		}
	}
}

func TestConcurrentWorkersPreserveOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	var input, expected strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&input, "1 %d\nr%sa\n", i%97+2, strings.Repeat("@", i%97))
		fmt.Fprintln(&expected, i%97+1)
		if i%7000 == 0 { // slow cases
			input.WriteString(readFile(t, "testdata/hard/knight-worst.in"))
			expected.WriteString(readFile(t, "testdata/hard/knight-worst.out"))
		}
	}
	stdout, stderr, status := runCLI(input.String() + "1 2\nr?\n" + input.String())
	if stdout != expected.String() || status != 1 || strings.Count(stderr, "\n") != 1 {
		t.Errorf("status %d, %d output bytes (expected %d), stderr %q", status, len(stdout), expected.Len(), stderr)
	}
}

// Each answer must be written while stdin is still open, even if part of the next board has been read.
func TestAnswersAreFlushedBeforeEOF(t *testing.T) {
	stdin, stdinWriter := io.Pipe()
	stdoutReader, stdout := io.Pipe()
	status := make(chan int)
	go func() { status <- runCommandLine(nil, stdin, stdout, io.Discard) }()
	scanner := bufio.NewScanner(stdoutReader)
	for _, step := range []struct{ input, answers string }{
		{"3\n1 2\nra\n", "1"},
		{"1 3\nrxa\r", "3"},
		{"\n1 2\nra\n3\nO..\n", "1"},
		{"..X\n...\n1 4000\na" + strings.Repeat("r", 3999) + "\n1 3\nr", "1 1"},
		{"#a\n\n", "Impossible"},
	} {
		io.WriteString(stdinWriter, step.input)
		for expected := range strings.FieldsSeq(step.answers) {
			scanner.Scan()
			if scanner.Text() != expected {
				t.Fatalf("after %.20q: actual %q, expected %q", step.input, scanner.Text(), expected)
			}
		}
	}
	io.WriteString(stdinWriter, "?\n")
	if <-status != 1 {
		t.Error("invalid input did not exit with status 1")
	}
}

func TestSolveAppliesFlags(t *testing.T) {
	outputPath := filepath.Join(t.TempDir(), "answers")
	stdout, stderr, status := runCLI("1 3\nr#a\n", "--format", "hdu", "--output", outputPath)
	actual := readFile(t, outputPath)
	if !strings.HasPrefix(actual, "Poor ANGEL") || stdout+stderr != "" || status != 0 {
		t.Errorf("output file %q, status %d, stdout and stderr %q; expected the hdu message, 0 and no output",
			actual, status, stdout+stderr)
	}
	if _, stderr, status := runCLI("", "--bogus"); status != 2 {
		t.Errorf("status %d, expected 2; stderr %q", status, stderr)
	}
}
