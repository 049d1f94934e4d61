package toolchain

import (
	"runtime"
	"strings"
	"testing"

	"knightpath/internal/judge/process"
)

func TestJVMStaysWithinMemoryLimit(t *testing.T) {
	const codePrefix = "class Main { static int f(int n) { return f(n + 1) + 1; } " +
		"public static void main(String[] a) { "
	for code, expected := range map[string]string{
		"int[][] live = new int[64][]; for (int i = 0; i < 600; i++) live[i % 64] = new int[250000];": "",
		"f(0);": "exit status 1",
	} {
		t.Run(expected, func(t *testing.T) {
			t.Parallel()
			r, err := buildAndRun(t, "a.java", codePrefix+code+"} }", longTimeoutPolicy)
			// Under Wine a stack overflow exceeds the memory limit, but is still RE unless the process is killed.
			mayExceedLimit := expected != "" && runtime.GOOS == "windows"
			maxMemory := 112*process.MB + estimateJVMOverhead()
			if err != nil || r.ExitError != expected || !mayExceedLimit && r.Memory > maxMemory {
				t.Errorf("err = %v, exit error = %q, memory = %v; expected exit error %q within %v",
					err, r.ExitError, r.Memory, expected, maxMemory)
			}
		})
	}
}

func TestJavaPublicClassMustBeMain(t *testing.T) {
	t.Parallel()
	_, err := buildAndRun(t, "Rescue.java", "public class Rescue {}", hduPolicy)
	if err == nil || !strings.Contains(err.Error(), "to be called Main") {
		t.Errorf("err = %v, expected an error that requires the class name Main", err)
	}
}
