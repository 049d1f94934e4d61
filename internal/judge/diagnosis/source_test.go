package diagnosis

// These tests build real sources, and skip where the compiler is missing.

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

func buildJudge(t *testing.T, name, code string) *judge.Judge {
	testutil.SkipIfShort(t)
	source, err := toolchain.ReadSource(testutil.WriteFile(t, t.TempDir(), name, code))
	if err != nil {
		t.Skip(err)
	}
	source.Name = name
	runner := toolchain.NewRunner(t.TempDir())
	t.Cleanup(runner.Close)
	policy := toolchain.Policy{UserLimits: process.Limits{Time: time.Minute, Memory: 160 * process.MB}}
	program, err := runner.Build(t.Context(), source, policy)
	if err != nil {
		t.Fatal(err)
	}
	return &judge.Judge{Oracle: judgetest.NewOracle(rescue.HDU), Runner: runner, Program: program}
}

// formatCSource returns a program that is correct on the simplest grids and on longGrid,
// with declarations on line 2 and statement on line 6.
func formatCSource(declarations, statement string) string {
	return "#include <stdio.h>\n" + declarations + `
int main(void) {
	int n, m; char row[999];
	while (scanf("%d%d", &n, &m) == 2) { int time = m > 9 ? m - 1 : 2; for (int i = 0; i < n; i++) scanf("%s", row);
		` + statement + `
		printf("%d\n", time);
	}
}`
}

// longPathGrid is a grid that the programs fail, though they pass the simplest.
var longPathGrid = parseBoards(rescue.HDU, "r"+strings.Repeat(".", 20)+"a")

func requireSanitizers(t *testing.T) {
	j := buildJudge(t, "a.c", "int main(int n, char **v) { int a[1]; return a[n]; }")
	test, _ := j.Oracle.NewTest(t.Context(), "", longPathGrid)
	if FindUndefinedBehavior(t.Context(), j, []*judge.Test{test}) == "" {
		t.Skip("requires sanitizers")
	}
}

func TestSanitizerErrorHasSourceLine(t *testing.T) {
	t.Parallel()
	requireSanitizers(t)
	for name, test := range map[string]struct{ declarations, statement, expected string }{
		"index.c": {"int a[9];", "a[m] = 1; time += m > 9;", "index.c:6: index 22 out of bounds for type 'int"},
		"string.c": {"char a[9];", `sprintf(a, "%s",
row); time += m > 9;`, "string.c:6: global buffer overflow: a write"},
		"deep.c": {"int f(int n) { volatile int a[9] = {n}; return f(n + 1) + a[0]; }", "if (m > 9) f(0);",
			"deep.c:2: stack overflow"},
		"return.cpp": {"__attribute__((noinline)) int f(int m) { if (m < 9) return 0; }", "time += f(m) + (m > 9);",
			"return.cpp:2: execution reached the end"},
		"vector.cpp": {"#include <vector>", "std::vector<int> v(9); time += v[m] + (m > 9);", "vector.cpp:6: "},
		"benign.c":   {"int a[9];", "a[9 + (n > 99)] = 1; time += m > 9;", "so it may not be the cause"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j := buildJudge(t, name, formatCSource(test.declarations, test.statement))
			testutil.AssertPhrases(t, diagnoseFirstFailure(t, j, longPathGrid), test.expected)
		})
	}
}

func TestBenignWarningsAreSuppressed(t *testing.T) {
	t.Parallel()
	const benignCode = `#ifndef ONLINE_JUDGE
		freopen("in.txt", "r", stdin);
		#endif
		__builtin_malloc(99); sscanf(row, "%s", &row); f(m); time++;
		if (sscanf(row, "%s", row + 99));`
	j := buildJudge(t, "a.c", formatCSource("int f(int m) { if (m) return 1; }", benignCode))
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j, longPathGrid), "!a.c:")
}

func TestResourceUsagePrecedesWarning(t *testing.T) {
	t.Parallel()
	j := buildJudge(t, "a.c", formatCSource("#include <string.h>\nchar big[200 << 20];",
		"if (n = m > 9) time += strlen(memset(big, 1, sizeof big - 1));"))
	actual := diagnoseFirstFailure(t, j, longPathGrid)
	if !strings.HasPrefix(actual, "A 1x22 board takes too much memory") {
		t.Errorf("cause is %q, expected the memory usage first", actual)
	}
	testutil.AssertPhrases(t, actual, "may not be the cause: a.c:7: the compiler warns")
}

func TestCauseHasSourceLineInEachLanguage(t *testing.T) {
	const javaPrefix = "public class Main {\nstatic int f(int n) { return f(n + 1) + 1; }\n" +
		"public static void main(String[] a) {\n"
	for name, test := range map[string]struct{ code, expected string }{
		"freopen.c": {formatCSource("", `freopen("out.txt", "w", stdout);`), "freopen.c:6: freopen"},
		"assigns.c": {formatCSource("", "if (n = m > 9) time++;"), "assigns.c:6: the compiler warns: "},
		"index.py":  {"import heapq\nheapq.nsmallest(2, [1, 'a', 3])", "index.py:2: TypeError: "},
		"deep.py":   {"def f():\n    f()\nf()", "deep.py:2: stack overflow"},
		"thread.py": {"import threading\ndef f():\n    [][1]\nthreading.Thread(target=f).start()",
			"thread.py:3: IndexError"},
		"thread.java": {javaPrefix + "new Thread(null, () -> Integer.parseInt(\"x\"), \"m\", 1 << 26).start(); } }",
			"thread.java:4: NumberFormatException"},
		"deep.java": {javaPrefix + "f(0); } }", "deep.java:2: stack overflow"},
		"index.go": {"package main\nfunc main() {\nvar a []int\n_ = a[1]\n}",
			"index.go:4: runtime error: index out of range"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testutil.AssertPhrases(t, diagnoseFirstFailure(t, buildJudge(t, name, test.code), longPathGrid),
				test.expected)
		})
	}
}

// The failed test has a wrong answer and no undefined behavior, but the simplest failing board crashes the program.
func TestExampleCrashHasSanitizerLine(t *testing.T) {
	t.Parallel()
	requireSanitizers(t)
	j := buildJudge(t, "a.c", formatCSource("int *volatile p;", "if (m > 9) time++; else *p = 1;"))
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j, longPathGrid), "(/ separates the rows): ", "; a.c:6: ")
}

// The program expects a count line, and crashes without one.
func TestInputLayoutCrashHasSanitizerLine(t *testing.T) {
	t.Parallel()
	requireSanitizers(t)
	j := buildJudge(t, "a.c", `#include <stdio.h>
int *volatile p;
int main(void) {
	int caseCount, n, m;
	if (scanf("%d%d%d", &caseCount, &n, &m) != 3) *p = 1;
	puts("2");
}`)
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j, longPathGrid), "expects a count line", "\na.c:5: ")
}
