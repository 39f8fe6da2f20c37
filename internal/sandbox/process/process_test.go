package process_test

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/berth-ml/berth/internal/sandbox/process"
)

func never(context.Context) error { return errors.New("not yet") }

func TestADeathEndsTheWaitAndNamesTheLog(t *testing.T) {
	dir := t.TempDir()
	cmd := exec.Command("sh", "-c", "echo starting; echo no disk >&2; exit 3")

	_, err := process.StartReady(t.Context(), process.Spec{Name: "db", LogDir: dir, Cmd: cmd}, never)

	assert.EqualError(t, err, "db ended (exit status 3)\n  last log line: no disk\n  log: "+filepath.Join(dir, "db.log"))
}

func TestGivingUpStopsTheProcess(t *testing.T) {
	cause := errors.New("something else died")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	cmd := exec.Command("sleep", "600")

	_, err := process.StartReady(ctx, process.Spec{Name: "db", LogDir: t.TempDir(), Cmd: cmd}, never)

	assert.ErrorIs(t, err, cause)
	assert.NotNil(t, cmd.ProcessState)
}
