package fetch

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/http/httpproxy"
)

// DefaultTimeout is how long a server may be silent, beyond the time that its profile covers.
const DefaultTimeout = 30 * time.Second

// slowest bounds a reply that keeps trickling in, as a multiple of the timeout.
const slowest = 10

// Get passes a successful reply to read, whose own errors it returns as they are.
func (a Address) Get(ctx context.Context, timeout time.Duration, read func(io.Reader) error) error {
	return a.exchange(ctx, nil, timeout, slowest*timeout, read)
}

// Download is Get for a file that can be large enough to take an hour.
func (a Address) Download(ctx context.Context, timeout time.Duration, read func(io.Reader) error) error {
	return a.exchange(ctx, nil, timeout, time.Hour, read)
}

// A Message is what Post sends.
type Message struct {
	ContentType, Accept string
	Body                []byte
}

// Post is Get for a server that is asked in the request's body.
func (a Address) Post(ctx context.Context, message Message, timeout time.Duration, read func(io.Reader) error) error {
	return a.exchange(ctx, &message, timeout, slowest*timeout, read)
}

// ErrTimedOut matches the error of a server that stayed silent.
var ErrTimedOut = errors.New("timed out")

func (a Address) exchange(parent context.Context, message *Message, timeout, longest time.Duration, read func(io.Reader) error) error {
	covered := a.covered()
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	whole := time.AfterFunc(covered+longest, func() { cancel(fmt.Errorf("the reply was not complete after %v", covered+longest)) })
	defer whole.Stop()
	silence := time.AfterFunc(covered+timeout, func() { cancel(fmt.Errorf("%w: no answer within %v", ErrTimedOut, covered+timeout)) })
	defer silence.Stop()

	request, err := a.request(ctx, message)
	if err != nil {
		return errors.New("the URL is malformed")
	}
	client, err := a.client()
	if err != nil {
		return err
	}
	body := &reply{ready: time.Now().Add(covered), timeout: timeout, silence: silence}
	response, err := client.Do(request)
	if err == nil {
		defer response.Body.Close()
		body.Reader = response.Body
		err = a.readResponse(response, body, read)
		if body.err == nil || response.StatusCode != http.StatusOK {
			return err
		}
		err = body.err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return a.explain(err)
}

// request is a GET if there is no message.
func (a Address) request(ctx context.Context, message *Message) (*http.Request, error) {
	method, header := http.MethodGet, a.header()
	var body io.Reader
	if message != nil {
		method, body = http.MethodPost, bytes.NewReader(message.Body)
		header.Set("Content-Type", message.ContentType)
		header.Set("Accept", message.Accept)
		header.Set("Accept-Encoding", "gzip")
	}
	request, err := http.NewRequestWithContext(ctx, method, a.url.String(), body)
	if err != nil {
		return nil, err
	}
	request.Header, request.URL.User = header, nil
	return request, nil
}

// readResponse undoes a Content-Encoding, which some proxies apply unasked, even to a profile that is packed already.
func (a Address) readResponse(response *http.Response, body io.Reader, read func(io.Reader) error) error {
	var fault error
	if encoding := strings.ToLower(response.Header.Get("Content-Encoding")); encoding == "gzip" || encoding == "x-gzip" {
		unpacker, err := gzip.NewReader(body)
		if err == nil {
			body = unpacker
		} else if !errors.Is(err, io.EOF) {
			fault = errors.New("the reply is marked as gzip, and is not")
		}
	}
	if response.StatusCode != http.StatusOK {
		return a.refusal(response, body)
	}
	if fault != nil {
		return fault
	}
	return read(body)
}

// covered is how long net/http/pprof works before it answers.
func (a Address) covered() time.Duration {
	if seconds, err := strconv.ParseInt(a.url.Query().Get("seconds"), 10, 32); err == nil && seconds > 0 {
		return time.Duration(seconds) * time.Second
	}
	if path.Base(a.url.Path) == "profile" {
		return 30 * time.Second
	}
	return 0
}

func (a Address) client() (*http.Client, error) {
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: 1 << 20}
	if a.url.Scheme == "https" || len(a.secrets()) == 0 { // a proxy would see them
		proxyOf := httpproxy.FromEnvironment().ProxyFunc()
		transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxyOf(r.URL) }
	}
	if a.url.Scheme == "https" {
		roots, err := authorities()
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return &http.Client{Transport: transport, CheckRedirect: a.checkRedirect}, nil
}

const authoritiesVariable = "SSL_CERT_FILE"

// authorities adds the user's to the system's. Go itself heeds the variable only on some systems.
func authorities() (*x509.CertPool, error) {
	file := os.Getenv(authoritiesVariable)
	if file == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", authoritiesVariable, err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s: %s holds no certificate in PEM form", authoritiesVariable, file)
	}
	return roots, nil
}

// checkRedirect stays on the server that the user named, but for a move from http to https.
func (a Address) checkRedirect(next *http.Request, before []*http.Request) error {
	const most = 5
	from, to := before[len(before)-1].URL, next.URL
	secured := from.Scheme == "http" && to.Scheme == "https" && from.Port() == "" && to.Port() == ""
	switch {
	case !strings.EqualFold(from.Host, to.Host) || from.Scheme != to.Scheme && !secured:
		return fmt.Errorf("it redirects to another server, %s://%s; give that one's URL if it is the one to read", to.Scheme, to.Host)
	case len(before) > most:
		return errors.New("it redirects too many times")
	}
	return nil
}

// reply is a response body that restarts the timeout whenever bytes arrive.
type reply struct {
	io.Reader
	ready   time.Time
	timeout time.Duration
	silence *time.Timer
	err     error
}

func (r *reply) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.silence.Reset(max(0, time.Until(r.ready)) + r.timeout)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
