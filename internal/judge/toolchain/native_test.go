package toolchain

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"knightpath/internal/testutil"
)

func TestDescribeAbort(t *testing.T) {
	for stderr, expected := range map[string]string{
		"stl_queue.h:233: front(): Assertion '!this->empty()' failed.":                    "empty container",
		"deque:2180: libc++ Hardening assertion !empty() failed: deque::pop_front called": "empty container",
		"vector.h:412: assertion __n < size() failed: vector[] index out of bounds":       "beyond the end",
		"libc++abi: terminating due to uncaught exception of type " +
			"std::out_of_range: vector": "uncaught std::out_of_range: vector",
	} {
		testutil.AssertPhrases(t, describeAbort(stderr), expected)
	}
}

func TestIsLikelyBug(t *testing.T) {
	for _, test := range []struct {
		flag, line string
		expected   bool
	}{
		{"unused-value", "time + 1;", true},
		{"unused-comparison", "time == 1;", true},
		{"unused-value", "for (i; i < n; i++)", false},
		{"parentheses", "if (n = 1) m++;", true},
		{"parentheses", "if (set >> i & 1 == 0) m++;", true},
		{"parentheses", "if (set & (1 << i) != 0) m++;", true},
		{"parentheses", "if (n == 1 || m == 2 && n == 3) m = 1 << n - 1;", false},
		{"parentheses", "while (c = getchar())", false},
		{"unused-variable", "int n = 1;", false},
	} {
		if actual := isLikelyBug(test.flag, "警告\n"+test.line); actual != test.expected {
			t.Errorf("isLikelyBug(%q, %q) = %v, expected %v", test.flag, test.line, actual, test.expected)
		}
	}
}

func TestBuildAcceptsNonconformingCode(t *testing.T) {
	for name, code := range map[string]string{
		"old.c": "static n; int f(a) { return; } int cmp(int *a, int *b) { return *a - *b; }\n" +
			"main() { char *p = &n; int q = p; qsort(&n, 1, 4, cmp); return 0; }",
		"names.c":    "#include <math.h>\n#include <string.h>\nint y1, index;\nint main() { return y1 + index; }",
		"narrow.cpp": "struct P { int n; }; int main() { long n = 0; auto p = P{n}; return p.n; }",
		"quick.cpp": "#include <cstdio>\nint main() { char c; " +
			"return fread_unlocked(&c, 1, 1, stdin) || getchar_unlocked() != EOF; }",
		"signed.c": "int main() { volatile char c = -1; return c > 0; }",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if r, err := buildAndRun(t, name, code, longTimeoutPolicy); err != nil || r.ExitError != "" {
				t.Errorf("err = %v, result = %+v; expected exit status 0", err, r)
			}
		})
	}
}

func TestPolicyRejectsOptimizePragma(t *testing.T) {
	for code, expected := range map[string]string{
		"#include <stdio.h>\n#ifdef ONLINE_JUDGE\n # pragma GCC optimize(2)\n#endif": "a.c:3: this judge rejects",
		"#define FAST __attribute__((hot, optimize(2)))\nFAST void f(void) {}":       "a.c:2: this judge rejects",
		"// #pragma GCC optimize(2)\n#ifdef LOCAL\n#pragma GCC optimize(2)\n#endif":  "<nil>",
		"void optimize(int n) {}\nconst char *s = \"#pragma GCC optimize(2)\";":      "<nil>",
	} {
		code += "\nint main(void) { return 0; }"
		_, err := buildSource(t, newRunner(t), "a.c", code, Policy{RejectsOptimizePragma: true})
		testutil.AssertPhrases(t, fmt.Sprint(err), expected)
		if _, err := buildSource(t, newRunner(t), "a.c", code, hduPolicy); err != nil {
			t.Errorf("without RejectsOptimizePragma: err = %v, expected nil", err)
		}
	}
}

func TestSegfaultWithLargeHeapIsNotStackOverflow(t *testing.T) {
	t.Parallel()
	const code = "volatile char big[50 << 20];\n" +
		"int main(void) { for (int i = 0; i < 50 << 20; i += 999) big[i] = 1;\n" +
		"*(volatile int *)(big[1] + 8LL) = 1; }"
	if r, err := buildAndRun(t, "wild.c", code, longTimeoutPolicy); err != nil || r.ExitError == "" || r.StackOverflow {
		t.Errorf("err = %v, result = %+v; expected a crash without StackOverflow", err, r)
	}
}

func TestRunDetectsStackOverflow(t *testing.T) {
	t.Parallel()
	const code = "int f(int n) { volatile int a[9]; a[0] = n; return f(n + 1) + a[0]; } int main(void) { return f(0); }"
	r, err := buildAndRun(t, "deep.c", code, Policy{UserLimits: newLimits(time.Minute, 64)})
	isWine := runtime.GOOS == "windows" && r.ExitError == "exit status 1" // Wine reports no exception code
	if err != nil || !r.StackOverflow && !isWine {
		t.Errorf("err = %v, result = %+v; expected StackOverflow", err, r)
	}
}

func TestClangTemplateErrorIsLocatedAtInstantiation(t *testing.T) {
	const output = `In file included from main.cpp:1:
/usr/include/c++/bits/stl_function.h:408:20: error: invalid operands to binary expression
/usr/include/c++/bits/stl_tree.h:2117:13: note: in instantiation of member function 'less' requested here
main.cpp:7:30: note: in instantiation of member function 'insert' requested here
`
	testutil.AssertPhrases(t, NewSource("a.cpp", nil).parseCompileError(output).Error(), "a.cpp:7: invalid operands")
}

func TestLineSpliceInCommentProducesWarning(t *testing.T) {
	t.Parallel()
	const code = "// \\\n// art \\\n\nint main(void) { int n = 0; // \xb9\\\n n++;\n return n; }"
	p, err := buildSource(t, newRunner(t), "a.c", code, hduPolicy)
	if err != nil || len(p.Warnings) != 1 || !p.Warnings[0].HidesCode {
		t.Fatalf("program = %+v, err = %v; expected one warning with HidesCode", p, err)
	}
	testutil.AssertPhrases(t, p.Warnings[0].String(), "a.c:4: the // comment ends in a backslash, so line 5 is")
}
