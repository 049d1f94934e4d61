package cli

import (
	"os"
	"strings"
	"testing"
)

func TestIsTerminalRejectsNullDevice(t *testing.T) {
	nullDevice, _ := os.Open(os.DevNull)
	defer nullDevice.Close()
	if isTerminal(nullDevice) || isTerminal(strings.NewReader("")) {
		t.Error("isTerminal returned true for the null device or a strings.Reader; expected false")
	}
}

func TestStatusLineIsErased(t *testing.T) {
	var terminal strings.Builder
	s := statusLine{terminal: &terminal}
	for _, line := range []string{"", "abc", "", "", "d"} {
		s.ShowStatus(line)
	}
	if expected := "\rabc\r" + "\r   \r" + "\rd\r"; terminal.String() != expected {
		t.Errorf("actual %q, expected %q", &terminal, expected)
	}
}
