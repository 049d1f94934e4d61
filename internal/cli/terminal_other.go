//go:build !windows

package cli

import "os"

// isTerminal reports whether stream is a character device other than the null device.
func isTerminal(stream any) bool {
	info := statStream(stream)
	if info == nil || info.Mode()&os.ModeCharDevice == 0 {
		return false
	}
	nullDevice, _ := os.Stat(os.DevNull)
	return !os.SameFile(info, nullDevice)
}
