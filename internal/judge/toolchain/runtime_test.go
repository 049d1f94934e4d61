package toolchain

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"knightpath/internal/judge/process"
	"knightpath/internal/testutil"
)

func TestCheckRuntimeEnforcesMemoryLimit(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	for memory, expected := range map[process.Bytes]string{12 * process.MB: "cannot run even an empty program",
		400 * process.MB: "<nil>"} {
		p, _ := buildSource(t, r, "a.java", "class Main {}",
			Policy{UserLimits: process.Limits{Time: time.Minute, Memory: memory}})
		testutil.AssertPhrases(t, fmt.Sprint(r.CheckRuntime(t.Context(), p)), expected)
	}
}

func TestNewProgramAppliesRuntimeAllowance(t *testing.T) {
	javaLimits := process.Limits{Time: 2 * time.Second, Memory: 48*process.MB + estimateJVMOverhead()}
	pythonLimits := newLimits(3*time.Second, 48)
	for _, test := range []struct {
		command  []string
		expected process.Limits
	}{
		{[]string{"./sol"}, hduPolicy.JudgeLimits},
		{[]string{"./javanese"}, hduPolicy.JudgeLimits},
		{[]string{"./sol", "py", "run", "java"}, hduPolicy.JudgeLimits},
		{[]string{"env", "A=1", "./sol", "--lang", "python"}, hduPolicy.JudgeLimits},
		{[]string{writeFile(t, "sol", "#!/bin/sh\n# not py\n./sol py"), "py"}, hduPolicy.JudgeLimits},
		{[]string{"timeout", "5", "py", "-3", "a.py"}, pythonLimits},
		{[]string{"/usr/bin/java", "Main"}, javaLimits},
		{[]string{"sh", "-c", "cd x && java Main"}, javaLimits},
		{[]string{"Python3.12.exe", "a.py"}, pythonLimits},
		{[]string{writeFile(t, "sol", "#!/usr/bin/env pypy3\n")}, pythonLimits},
	} {
		if actual := NewProgram(test.command, hduPolicy).Limits; actual != test.expected {
			t.Errorf("%v: limits = %v, expected %v", test.command, actual, test.expected)
		}
	}

	noAllowancePolicy := Policy{JudgeLimits: hduPolicy.JudgeLimits}
	if actual := NewProgram([]string{"java", "Main"}, noAllowancePolicy).Limits; actual != hduPolicy.JudgeLimits {
		t.Errorf("without HasRuntimeAllowance: limits = %v, expected %v", actual, hduPolicy.JudgeLimits)
	}
	policy := Policy{JudgeLimits: hduPolicy.JudgeLimits, HasRuntimeAllowance: true,
		UserLimits: process.Limits{Memory: 200 * process.MB}}
	p := NewProgram([]string{"java", "Main"}, policy)
	if p.Limits != (newLimits(2*time.Second, 200)) ||
		!slices.Contains(p.Command, fmt.Sprintf("-Xmx%dm", 200-estimateJVMOverhead()/process.MB)) {
		t.Errorf("program = %+v, expected limits of 2s and 200 MB, and the corresponding -Xmx", p)
	}
	for _, command := range [][]string{{"java", "-XX:+UseG1GC", "Main"}, {"./sol", "java"}} {
		if p := NewProgram(command, policy); !slices.Equal(p.Command, command) {
			t.Errorf("command = %q, expected %q", p.Command, command)
		}
	}
}
