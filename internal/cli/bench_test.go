package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"knightpath/internal/testutil"
)

// A workload is a puzzle and then one of these: a file in testdata; a kind, a size and
// a number of cases to generate; or "suite" for a whole generated test set.
var workloads = []string{
	"knight random 50 3000",
	"knight far 50 600",
	"knight capture 50 300",
	"knight long 50 20",
	"knight sealed 50 5",
	"knight random 8 50000",
	"knight safe 16 10000",
	"knight far 200 30",
	"knight hard/knight-hard.in",
	"knight hard/knight-worst.in",
	"knight hard/knight-pockets.in",
	"knight samples/knight-2.in",
	"knight suite",
	"rescue random 200 800",
	"rescue far 200 500",
	"rescue walled 200 500",
	"rescue maze 200 500",
	"rescue guards 200 500",
	"rescue snake 200 500",
	"rescue line 200 40000",
	"rescue random 8 200000",
	"rescue far 2000 6",
	"rescue samples/rescue-1.in",
	"rescue suite",
}

// prepareInputs returns the input paths for the fields of a workload, and generates the files if necessary.
func prepareInputs(b *testing.B, fields []string) []string {
	dir := b.TempDir()
	args := []string{"gen", fields[0], "--seed", "1"}
	switch {
	case fields[1] == "suite":
		args = append(args, "--suite", dir)
	case len(fields) == 2:
		return []string{"../../testdata/" + fields[1]}
	default:
		args = append(args, "--kind", fields[1], "--size", fields[2], "--cases", fields[3])
		args = append(args, "--output", filepath.Join(dir, "generated.in"))
	}
	if newEnv(nil, io.Discard, io.Discard).Run(args) != exitSuccess {
		b.Fatalf("%v failed", args)
	}
	inputs, err := filepath.Glob(filepath.Join(dir, "*.in"))
	if err != nil {
		b.Fatal(err)
	}
	return inputs
}

// measureRun runs cmd with stdin and stdout redirected to files, and returns its wall time in ms and its output.
func measureRun(b *testing.B, cmd *exec.Cmd, inputPath string) (float64, string) {
	stdin, err := os.Open(inputPath)
	if err != nil {
		b.Fatal(err)
	}
	defer stdin.Close()
	stdout, err := os.Create(filepath.Join(b.TempDir(), "output"))
	if err != nil {
		b.Fatal(err)
	}
	defer stdout.Close()
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	startTime := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatal(err)
	}
	return time.Since(startTime).Seconds() * 1000, readFile(stdout.Name())
}

// BenchmarkVersusBaseline times whole processes alternately, and reports the medians of the C++ baseline's time and of
// knightpath's speedup.
func BenchmarkVersusBaseline(b *testing.B) {
	testutil.RequireTool(b, "g++")
	binary := buildBinary(b)
	baselineDir := b.TempDir()
	for _, puzzle := range []string{"knight", "rescue"} {
		source := "../../testdata/baseline/" + puzzle + ".cpp"
		out, err := exec.Command("g++", "-O2", "-o", filepath.Join(baselineDir, puzzle+".exe"), source).CombinedOutput()
		if err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
	}
	for _, workload := range workloads {
		b.Run(workload, func(b *testing.B) {
			fields := strings.Fields(workload)
			compareWithBaseline(b, binary, filepath.Join(baselineDir, fields[0]+".exe"), prepareInputs(b, fields))
		})
	}
}

// measureRuns runs a program once for each input, and returns the total time and all the output.
func measureRuns(b *testing.B, program, maxProcs string, inputs []string) (totalTime float64, output string) {
	for _, input := range inputs {
		cmd := exec.Command(program)
		cmd.Env = append(os.Environ(), "GOMAXPROCS="+maxProcs)
		elapsedTime, answers := measureRun(b, cmd, input)
		totalTime += elapsedTime
		output += answers
	}
	return totalTime, output
}

func compareWithBaseline(b *testing.B, binary, baseline string, inputs []string) {
	samples := make(map[string][]float64)
	for b.Loop() {
		baselineTime, expected := measureRuns(b, baseline, "", inputs)
		samples["baseline-ms"] = append(samples["baseline-ms"], baselineTime)
		for unit, maxProcs := range map[string]string{"x-all-cores": "", "x-one-core": "1"} {
			elapsedTime, actual := measureRuns(b, binary, maxProcs, inputs)
			if actual != expected {
				b.Fatalf("answers %.200q, expected the baseline's %.200q", actual, expected)
			}
			samples[unit] = append(samples[unit], baselineTime/elapsedTime)
		}
	}
	b.ReportMetric(0, "ns/op") // 0 suppresses the metric
	for unit, values := range samples {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}
