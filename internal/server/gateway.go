package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	berthv1 "github.com/berth-ml/berth/api/berth/v1"
	"github.com/berth-ml/berth/internal/apijson"
)

const jsonType = "application/json"

// passedOn are the headers that a REST request's gRPC call gets, besides its token.
var passedOn = []string{requestIDHeader, "Traceparent", "Tracestate"}

func newGateway(ctx context.Context, conn *grpc.ClientConn) (http.Handler, error) {
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, &marshaler{}),
		runtime.WithIncomingHeaderMatcher(func(name string) (string, bool) { return name, slices.Contains(passedOn, name) }),
		runtime.WithOutgoingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			answer := status.Convert(err)
			writeStatus(w, httpStatus(answer.Code()), answer)
		}),
	)
	for _, register := range []func(context.Context, *runtime.ServeMux, *grpc.ClientConn) error{
		berthv1.RegisterAccessServiceHandler,
		berthv1.RegisterDeploymentServiceHandler,
		berthv1.RegisterEnvironmentServiceHandler,
		berthv1.RegisterProjectServiceHandler,
		berthv1.RegisterRolloutServiceHandler,
		berthv1.RegisterSecretServiceHandler,
		berthv1.RegisterServerServiceHandler,
		berthv1.RegisterTokenServiceHandler,
		berthv1.RegisterUsageServiceHandler,
	} {
		if err := register(ctx, mux, conn); err != nil {
			return nil, fmt.Errorf("set up the gateway: %w", err)
		}
	}
	return mux, nil
}

func writeStatus(w http.ResponseWriter, code int, answer *status.Status) {
	body, err := apijson.Marshal(answer.Proto())
	if err != nil {
		http.Error(w, answer.Message(), code)
		return
	}
	if answer.Code() == codes.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	for _, detail := range answer.Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			w.Header().Set("Retry-After", strconv.FormatInt(retry.GetRetryDelay().GetSeconds(), 10))
		}
	}
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(code)
	_, _ = w.Write(body) // It fails only if the caller has gone.
}

// marshaler reads strictly, and writes as the CLI does.
type marshaler struct{ runtime.JSONPb }

// NewDecoder hides protojson's errors, which quote values. The shape has been
// checked by now, so little is left that could cause one.
func (m *marshaler) NewDecoder(body io.Reader) runtime.Decoder {
	decoder := m.JSONPb.NewDecoder(body)
	return runtime.DecoderFunc(func(into any) error {
		err := decoder.Decode(into)
		if err != nil && !errors.Is(err, io.EOF) {
			return errors.New("the body has a value that does not fit its field's type")
		}
		return err
	})
}

// Marshal also takes a stream's {"result": ...} and {"error": ...}.
func (m *marshaler) Marshal(value any) ([]byte, error) {
	switch value := value.(type) {
	case proto.Message:
		return apijson.Marshal(value)
	case map[string]any:
		if result, ok := value["result"].(proto.Message); ok {
			body, err := apijson.Marshal(result)
			if err != nil {
				return nil, err
			}
			return json.Marshal(map[string]json.RawMessage{"result": body})
		}
	}
	return m.JSONPb.Marshal(value)
}

// failEarly gives a stream that is refused outright the status and body of any
// other refusal. The gateway would wrap them as the stream's last line.
func failEarly(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := open(ctx, desc, conn, method, options...)
	return earlyFailure{stream}, err
}

type earlyFailure struct{ grpc.ClientStream }

// Header relies on gRPC's promise that there is none only if the stream has ended.
func (s earlyFailure) Header() (metadata.MD, error) {
	header, err := s.ClientStream.Header()
	if header == nil && err == nil {
		if err := s.RecvMsg(&emptypb.Empty{}); !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	return header, err
}
