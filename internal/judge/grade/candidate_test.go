package grade

// These tests build real sources, and skip where a compiler is missing.

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"knightpath/internal/testutil"
)

// The expressions of m, the column count, that pass both, one and neither of the tests of gradeTree.
const correctAnswer, partialAnswer, wrongAnswer = "2 * m - 3", "1", "-7"

func formatCProgram(answer string) string {
	return `#include <stdio.h>
		int main(void) { int n, m; scanf("%d%d", &n, &m); printf("%d\n", ` + answer + "); return 0; }\n"
}

func formatPythonProgram(answer string) string {
	return "m = int(input().split()[1])\nprint(" + answer + ")\n"
}

func formatJavaMain(answer string) string {
	return `public static void main(String[] a) { java.util.Scanner s = new java.util.Scanner(System.in);
		s.nextInt(); int m = s.nextInt(); System.out.println(` + answer + "); }"
}

// gradeTree grades a submission of alternating names and contents, and returns its CSV row.
func gradeTree(t *testing.T, files ...string) string {
	g := newGrader(t, "1 2\nra\n", "1 3\nrxa\n")
	g.IsClass = true
	g.Policy.HasRuntimeAllowance = true
	s, err := g.GradeSubmission(t.Context(), &Submission{Name: "ann", Path: writeTree(t, files...)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if s.IsToolMissing() {
		t.Skip(s.Err)
	}
	return string(s.EncodeCSV(2))
}

type submissionCase struct {
	files           []string
	expectedPhrases []string
}

func assertSubmissionRows(t *testing.T, cases map[string]submissionCase) {
	testutil.SkipIfShort(t)
	t.Parallel()
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testutil.AssertPhrases(t, gradeTree(t, test.files...), test.expectedPhrases...)
		})
	}
}

func TestCandidateSelection(t *testing.T) {
	const templateCode = "#include <stdio.h>\nint main(void) { puts(\"Hello\"); return 0; }"
	const acceptedRow, notRunRow = "ann,2,2,AC", "ann,,2,not run"
	correctCode := formatCProgram(correctAnswer)
	partialCode := formatCProgram(partialAnswer)
	wrongCode := formatCProgram(wrongAnswer)
	freopenCode := strings.Replace(correctCode, "scanf", `m = 0; freopen("in.txt", "r", stdin); scanf`, 1)
	crashingCode := strings.Replace(correctCode, "scanf", `if (stdin) return 1; scanf`, 1)
	knightSolver, _ := os.ReadFile("../../../testdata/baseline/knight.cpp")
	var excessFiles []string
	for i := range maxCandidateCount + 1 {
		excessFiles = append(excessFiles, fmt.Sprintf("%d.c", i), correctCode+strings.Repeat(";", i))
	}
	assertSubmissionRows(t, map[string]submissionCase{
		"template": {[]string{"rescue.c", templateCode, "b.c", correctCode},
			[]string{acceptedRow, "is b.c; dropped"}},
		"unit test": {[]string{"a.c", correctCode, "test.c", "#include <unit.h>\nint main() {}"},
			[]string{acceptedRow}},
		"other puzzle": {[]string{"a.c", partialCode, "b.cpp", string(knightSolver)}, []string{"ann,1,2,WA"}},
		"other name": {[]string{"a.c", correctCode, "Knight/a.c", wrongCode, "knight.c", correctCode + "typo"},
			[]string{acceptedRow}},
		"equal scores": {[]string{"a.c", partialCode, "b.c", formatCProgram("3")}, []string{"ann,1,2,WA"}},
		"sole program": {[]string{"knight.c", templateCode, "in.txt", "1"}, []string{"ann,0,2,WA"}},
		"full and rar": {[]string{"a.c", correctCode, "a.rar", ""}, []string{acceptedRow}},

		"harness": {[]string{"a.c", correctCode, "b.py", "import subprocess\nopen('in.txt')"},
			[]string{acceptedRow}},
		"uncalled main": {[]string{"a.py", "def main():\n    input()", "test.py", "import unittest\nprint()"},
			[]string{notRunRow, "no program is left", "test.py 0/2"}},
		"handout": {[]string{"a.c", wrongCode, "hdu/a.c", correctCode},
			[]string{notRunRow, "a.c 0/2, hdu/a.c 2/2"}},
		"common name": {[]string{"knight/a.c", wrongCode, "knight/b.c", correctCode}, []string{notRunRow, "a.c 0/2"}},
		"freopen":     {[]string{"a.c", freopenCode, "b.c", correctCode}, []string{notRunRow, "a.c 0/2"}},
		"early crash": {[]string{"a.c", crashingCode, "b.c", correctCode}, []string{notRunRow, "a.c 0/2"}},
		"typo and old": {[]string{"a.c", correctCode + "typo", "b.c", partialCode},
			[]string{notRunRow, "a.c CE, b.c 1/2"}},
		"no attempt": {[]string{"a.c", templateCode, "knight.c", wrongCode},
			[]string{notRunRow, "no program is left", "dropped as no attempt: a.c 0/2"}},
		"archive": {[]string{"a.c", partialCode, "b.rar", ""},
			[]string{notRunRow, "b.rar (unpack it)", "a.c 1/2", "!rule"}},
		"no source": {[]string{"report.docx", ""}, []string{notRunRow, "no source among 1 file; expected one of .cpp"}},
		"too many":  {excessFiles, []string{notRunRow, "9 distinct programs exceed the limit of 8"}},
	})
}

func TestProjectsAreBuilt(t *testing.T) {
	projectPhrases := []string{"ann,2,2,AC", "the judge would reject it as a single file"}
	singleFilePhrases := []string{"ann,2,2,AC", "!reject"}
	const solveCode = "int solve(int m) { return " + correctAnswer + "; }\n"
	callerCode := "int solve(int);\n" + formatCProgram("solve(m)")
	assertSubmissionRows(t, map[string]submissionCase{
		"header": {[]string{"src/a.cpp", "#include <g.h>\n" + formatCProgram("solve(m)"), "include/g.h", solveCode},
			projectPhrases},
		"system name": {[]string{"a.cpp", "#include \"time.h\"\n" + formatCProgram("solve(m)"), "time.h", solveCode},
			projectPhrases},
		"C unit in C++": {[]string{"a.cpp", `extern "C" ` + callerCode, "s.c", "int class;" + solveCode},
			projectPhrases},
		"units": {[]string{
			"a.c", callerCode, "s.c", solveCode, "s (1).c", solveCode,
			"fragment.c", "q.pop();", "old/t.c", solveCode + ";",
		}, projectPhrases},
		"included unit": {[]string{
			"a.c", "#include \"b.c\"\n" + callerCode, "b.c", "int b;\nint f(void) { return 0; }", "lib/s.c", solveCode,
		}, projectPhrases},
		"stray unit": {[]string{"a.c", formatCProgram(correctAnswer), "b.c", "q.pop();"}, singleFilePhrases},
		"C as .C":    {[]string{"a.C", "int class;\n" + formatCProgram(correctAnswer)}, singleFilePhrases},
		"module": {[]string{
			"app/a.py", "from lib.s import solve\n" + formatPythonProgram("solve(m)"),
			"lib/s.py", "N = int('3')\ndef solve(m):\n    return 2 * m - N",
		}, projectPhrases},
		"unused module": {[]string{"a.py", "import sys\n" + formatPythonProgram(correctAnswer), "s.py", "N = 1"},
			singleFilePhrases},
		"java package": {[]string{
			"src/A (1).java", "package a.b; public class A { static class N {} " + formatJavaMain("S.solve(m)") + "}",
			"src/S.java", "\uFEFFpackage a.b; class S { static " + solveCode + "}",
			"src/ATest.java", "import org.junit.Test;", "src/module-info.java", "module m {}",
		}, projectPhrases},
		"two projects": {[]string{
			"a/a.c", callerCode, "a/s.c", solveCode,
			"knight/a.c", callerCode + ";", "knight/s.c", "int solve(int m) { return 0; }",
		}, projectPhrases},
		"relative import": {[]string{
			"p/__main__.py", "from . import s\n" + formatPythonProgram("s.N * m - 3"), "p/s.py", "N = 2",
		}, projectPhrases},
		"go module": {[]string{
			"go.mod", "module m", "s/s.go", "package s\nconst N = 2", "cmd/a.go", `package main
			import ("fmt"; "m/s")
			func main() { var n, m int; fmt.Scan(&n, &m); fmt.Println(s.N*m - 3) }`,
		}, projectPhrases},
		"header versions": {[]string{
			"src/a.c", "#include \"g.h\"\n" + callerCode, "backup/g.h", solveCode + ";", "include/g.h", solveCode,
		}, []string{"ann,,2,not run", "which version of g.h", "src/a.c 2/2"}},
		"stub unit": {[]string{
			"a.c", callerCode, "stub.c", "int solve(int m) { return 0; }", "mine/s.c", solveCode,
		}, []string{"ann,,2,not run", "not needed for linking", "a.c 0/2"}},
		"java class name": {[]string{"a.java", "class N {} class Rescue { " + formatJavaMain(correctAnswer) + "}"},
			projectPhrases},
		"go files": {[]string{
			"a.go", "package main\nimport \"fmt\"\n" +
				"func main() { var n, m int; fmt.Scan(&n, &m); fmt.Println(solve(m)) }",
			"s.go", "package main\nfunc solve(m int) int { return " + correctAnswer + " }",
		}, projectPhrases},

		"typo in a unit": {[]string{"a.c", callerCode, "s.c", "\n" + solveCode + "typo", "old/s.c", solveCode},
			[]string{"ann,,2,CE", "s.c:3: "}},
		"two definitions": {[]string{"a.c", callerCode, "s.c", solveCode, "t.c", solveCode + ";"},
			[]string{"ann,,2,CE"}},
		"crash in a module": {[]string{
			"a.py", "import s\n" + formatPythonProgram("s.solve(m)"), "s.py", "def solve(m):\n    return [][m]",
		}, []string{"ann,0,2,RE", "s.py:2: IndexError"}},
	})
}

func TestBuildOrStartFailureClearsHasMark(t *testing.T) {
	assertSubmissionRows(t, map[string]submissionCase{
		"typo": {[]string{"a.c", "int main() { retrun 0; }"}, []string{"ann,,2,CE", "a.c:1: "}},
		"missing module": {[]string{"a.py", "import not_installed"},
			[]string{"ann,,2,RE", "No module named 'not_installed'"}},
		"python 2": {[]string{"a.py", "raw_input()"}, []string{"ann,,2,RE", "raw_input"}},
		"loader error": {[]string{"a.c", `#include <stdio.h>
			int main() { fputs("a: libstdc++.so.6: version 'GLIBCXX_3.4.32' not found", stderr); return 1; }`,
		}, []string{"ann,,2,RE", "cannot start on this machine"}},
	})
}

func TestGradeAllContinuesAfterToolError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell script")
	}
	toolDir := writeTree(t, "javac", "#!/bin/sh\necho No runtime; exit 1")
	os.Chmod(filepath.Join(toolDir, "javac"), 0o777)
	t.Setenv("PATH", toolDir)
	class := listClass(t, writeTree(t, "ann.java", "class Main {}"))
	class = append(class, Submission{Name: "bob", Command: testutil.HelperProcess("solve=hdu")})
	var rows string
	err := newGrader(t, "1 2\nra\n").GradeAll(t.Context(), class, func(s *Score) error {
		rows += fmt.Sprint(s.IsToolMissing(), " ", string(s.EncodeCSV(1)))
		return nil
	})
	testutil.AssertPhrases(t, fmt.Sprint(err)+rows, "<nil>true ann.java,,1,not run", "No runtime", "false bob,1,1,AC")
}
