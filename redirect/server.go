package redirect

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// maxHeaderBytes covers the request line and all headers.
	maxHeaderBytes = 16 << 10
	maxBodyBytes   = 4 << 10
	maxConnections = 20_000

	requestTimeout = 5 * time.Second
	// idleTimeout is over the minute for which load balancers keep a connection, so that they close first.
	idleTimeout = 75 * time.Second
)

func newServer(serve fasthttp.RequestHandler, log *slog.Logger) *fasthttp.Server {
	return &fasthttp.Server{
		Handler:      serve,
		ErrorHandler: refuseMalformed,
		Logger:       serverLog{log},

		Concurrency:        maxConnections,
		ReadBufferSize:     maxHeaderBytes,
		MaxRequestBodySize: maxBodyBytes,
		ReadTimeout:        requestTimeout,
		WriteTimeout:       requestTimeout,
		IdleTimeout:        idleTimeout,

		DisablePreParseMultipartForm:  true,
		DisableHeaderNamesNormalizing: true, // request.header ignores case instead
		NoDefaultServerHeader:         true,
		NoDefaultContentType:          true,
		SecureErrorLogMessage:         true,
		LazyRequestTime:               true,
		CloseOnShutdown:               true,
	}
}

func refuseMalformed(ctx *fasthttp.RequestCtx, err error) {
	status := fasthttp.StatusBadRequest
	if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](err); ok {
		status = fasthttp.StatusRequestHeaderFieldsTooLarge
	} else if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		status = fasthttp.StatusRequestTimeout
	} else if errors.Is(err, fasthttp.ErrBodyTooLarge) {
		status = fasthttp.StatusRequestEntityTooLarge
	}
	refuse(ctx, status)
}

// serverLog keeps the server's line per bad request, which names the client, out of an ordinary log.
type serverLog struct{ log *slog.Logger }

func (l serverLog) Printf(format string, args ...any) { l.log.Debug(fmt.Sprintf(format, args...)) }
