package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/getkin/kin-openapi/routers"
	"github.com/gin-gonic/gin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/berth-ml/berth/internal/console"
	"github.com/berth-ml/berth/internal/platform"
	"github.com/berth-ml/berth/openapi"
)

const (
	readyTimeout = 2 * time.Second
	// smallBody is as much as is parsed for a caller who has yet to be authenticated.
	smallBody = 16 << 10
)

// rest stands before the gateway.
type rest struct {
	platform *platform.Platform
	shape    shape
	gateway  http.Handler
	observer *observer
}

func newREST(ctx context.Context, conn *grpc.ClientConn, p *platform.Platform, o *observer) (_ http.Handler, err error) {
	r := rest{platform: p, observer: o}
	if r.shape, err = newShape(); err != nil {
		return nil, err
	}
	if r.gateway, err = newGateway(ctx, conn); err != nil {
		return nil, err
	}

	engine := gin.New()
	engine.RedirectTrailingSlash = false
	reads := []string{http.MethodGet, http.MethodHead}
	engine.Match(reads, "/healthz", func(c *gin.Context) { c.String(http.StatusOK, "ok\n") })
	engine.Match(reads, "/readyz", r.ready)
	engine.Match(reads, "/openapi.json", func(c *gin.Context) { c.Data(http.StatusOK, jsonType, []byte(openapi.JSON)) })
	for _, path := range []string{"/", strings.TrimSuffix(console.Root, "/")} {
		engine.Match(reads, path, gin.WrapH(http.RedirectHandler(console.Root, http.StatusFound)))
	}
	engine.Any(console.Root+"*path", gin.WrapH(console.New(p.SignIn())))
	engine.Any("/v1/*path", r.api)
	engine.NoRoute(r.api)
	return engine, nil
}

func init() { gin.SetMode(gin.ReleaseMode) }

func (r rest) ready(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), readyTimeout)
	defer cancel()
	if err := r.platform.Ping(ctx); err != nil {
		c.String(http.StatusServiceUnavailable, "the database is not available\n")
		return
	}
	c.String(http.StatusOK, "ok\n")
}

func (r rest) api(c *gin.Context) {
	began, request := time.Now(), c.Request
	request.Body = http.MaxBytesReader(c.Writer, request.Body, maxRequestBytes)
	ctx, err := r.screen(request)
	if err == nil {
		r.gateway.ServeHTTP(c.Writer, request)
		return
	}

	code, err := httpRefusal(request, err)
	answer := call{r.observer, request.Header.Get(requestIDHeader), request.Method + " " + clip(request.URL.Path, 200), unrouted, began, false}.end(ctx, err)
	writeStatus(c.Writer, cmp.Or(code, httpStatus(answer.Code())), answer)
}

// screen checks a request's shape, and leaves the token of a sound one to the
// gate. It looks that up itself only so that a stranger learns nothing from a
// 400, and gets no large body parsed.
func (r rest) screen(request *http.Request) (context.Context, error) {
	ctx, secret := request.Context(), bearer(request.Header.Get("Authorization"))
	if request.ContentLength < 0 || request.ContentLength > smallBody {
		ctx, err := r.platform.Authenticate(ctx, secret)
		if err != nil {
			return ctx, err
		}
		return ctx, r.shape.check(request)
	}
	misshapen := r.shape.check(request)
	if misshapen == nil {
		return ctx, nil
	}
	ctx, err := r.platform.Authenticate(ctx, secret)
	return ctx, cmp.Or(err, misshapen)
}

// httpRefusal words the errors that only HTTP has, and gives the status of
// those that no gRPC code stands for.
func httpRefusal(request *http.Request, err error) (int, error) {
	path := clip(request.URL.Path, 200)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return http.StatusRequestEntityTooLarge, status.Errorf(codes.InvalidArgument, "the body is above the limit of %d MiB", maxRequestBytes>>20)
	case errors.Is(err, routers.ErrMethodNotAllowed):
		return http.StatusMethodNotAllowed, status.Errorf(codes.Unimplemented, "%q does not take %s; /openapi.json lists the routes", path, request.Method)
	case errors.Is(err, routers.ErrPathNotFound):
		return 0, status.Errorf(codes.NotFound, "%q is not a route; /openapi.json lists them", path)
	}
	return 0, err
}
