package process

import (
	"bytes"
	"os"
)

// logTail returns the end of a log, which usually holds the cause of a failure,
// or nothing if it cannot be read.
func logTail(path string) string {
	const maxLength = 4096

	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return ""
	}
	tail := make([]byte, min(info.Size(), maxLength))
	if _, err := f.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return ""
	}
	return string(bytes.TrimSpace(tail))
}
