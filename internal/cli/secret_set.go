package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
)

// maxSecretFile is the server's limit for a whole secret.
const maxSecretFile = 512 << 10

type secretSetOptions struct{ literals, files []string }

func secretSetCommand() *cobra.Command {
	var o secretSetOptions
	cmd := &cobra.Command{
		Use:   "set NAME",
		Short: "Create a secret, or replace all its values",
		Long: `Create a secret, or replace all its values. Services and stateful deployments
that use it are updated, and no job runs again.`,
		Example:           "  berth secret set db --from-literal user=scorer --from-file password=password.txt",
		Args:              oneName,
		ValidArgsFunction: completeOneName(secretNames),
		RunE:              named(o.run),
	}
	cmd.Flags().StringArrayVar(&o.literals, "from-literal", nil, "a `KEY=VALUE`; repeatable")
	cmd.Flags().StringArrayVar(&o.files, "from-file", nil, "a `KEY=FILE`, whose bytes are the value, or KEY=- for standard input; repeatable")
	cmd.MarkFlagsOneRequired("from-literal", "from-file")
	return cmd
}

func (o *secretSetOptions) run(ctx context.Context, s *session, r ref) error {
	secret := &berthv1.Secret{Data: map[string]string{}, BinaryData: map[string][]byte{}}
	stdinTaken := false
	for i, pair := range append(o.literals, o.files...) {
		// No error quotes the pair: without its "=", it may be all value.
		key, text, ok := strings.Cut(pair, "=")
		_, inData := secret.Data[key]
		value, fromFile := []byte(text), i >= len(o.literals)
		switch {
		case !ok || key == "":
			return usagef("--from-literal takes KEY=VALUE, and --from-file takes KEY=FILE")
		case inData || secret.BinaryData[key] != nil:
			return usagef("the key %q is given twice", key)
		case fromFile && text == "-" && stdinTaken:
			return usagef("only one value can come from standard input")
		case fromFile:
			var err error
			if value, err = s.readSecretFile(key, text); err != nil {
				return fmt.Errorf("--from-file %s: %w", key, err)
			}
			stdinTaken = stdinTaken || text == "-"
		}
		if utf8.Valid(value) && !bytes.ContainsRune(value, 0) {
			secret.Data[key] = string(value)
		} else {
			secret.BinaryData[key] = value
		}
	}

	stored, err := s.api.Secrets.PutSecret(ctx, &berthv1.PutSecretRequest{Project: r.project, Environment: r.environment, Name: r.name, Secret: secret})
	if err != nil {
		return err
	}
	return s.print(message{stored}, secretTable().render(stored))
}

// readSecretFile changes no byte, as only the user knows which belong to the
// value. It points out those that an editor or `echo` adds unasked.
func (s *session) readSecretFile(key, path string) ([]byte, error) {
	source := s.cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	value, err := io.ReadAll(io.LimitReader(source, maxSecretFile+1))
	switch text := string(value); {
	case err != nil:
		return nil, err
	case len(value) > maxSecretFile:
		return nil, fmt.Errorf("is above the limit of %d KiB", maxSecretFile>>10)
	case text == "":
		s.notef("warning: the value of %s is empty", key)
	case strings.HasPrefix(text, "\ufeff") || strings.HasPrefix(text, "\xff\xfe"):
		s.notef("warning: the value of %s starts with a byte-order mark, which is kept", key)
	case strings.Index(text, "\n") == len(text)-1:
		s.notef("warning: the value of %s ends in a line break, which is kept; `printf %%s` writes none", key)
	}
	return value, nil
}
