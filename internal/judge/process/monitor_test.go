package process

import (
	"testing"
	"time"
)

// newMonitor returns the monitor of a run that started elapsedTime ago, with a time limit of 1 s.
func newMonitor(t *testing.T, elapsedTime time.Duration) *resourceMonitor {
	req := &request{Limits: Limits{time.Second, 64 * MB}, StdoutLimit: MB, FileLimit: MB}
	return &resourceMonitor{request: req, runDir: runDir(t.TempDir()), startTime: time.Now().Add(-elapsedTime)}
}

func TestMonitorIncludesUsageAtExit(t *testing.T) {
	monitor := newMonitor(t, 0)
	monitor.addSample(usageSample{cpuTime: time.Millisecond, isRunnable: true, residentMemory: MB})
	result := monitor.buildReply(reply{Time: 8 * time.Second, Memory: 9 * MB})
	if result.Time != 8*time.Second || result.Memory != 9*MB {
		t.Errorf("result = %+v; expected the CPU time and peak memory at exit", result)
	}
}

func TestMonitorExcludesRunQueueTime(t *testing.T) {
	monitor := newMonitor(t, 5*time.Second)
	monitor.Limits.Time = time.Minute
	mayContinue := monitor.addSample(usageSample{cpuTime: time.Millisecond, isRunnable: true})
	if !mayContinue || monitor.buildReply(reply{}).Time != time.Millisecond {
		t.Errorf("result = %+v; expected only the CPU time", monitor.buildReply(reply{}))
	}
}

func TestMonitorCapsIdleTimePerSample(t *testing.T) {
	monitor := newMonitor(t, 5*time.Second)
	monitor.addSample(usageSample{})
	if actual := monitor.buildReply(reply{}).Time; actual != 10*sampleInterval {
		t.Errorf("idle time after one sample = %v; expected %v", actual, 10*sampleInterval)
	}
}

func TestMonitorEnforcesWallTimeLimit(t *testing.T) {
	monitor := newMonitor(t, time.Hour)
	if monitor.addSample(usageSample{isRunnable: true}) || !monitor.buildReply(reply{}).WallTimeExceeded {
		t.Error("a runnable program continues after 1 h; expected a kill with WallTimeExceeded")
	}
}
