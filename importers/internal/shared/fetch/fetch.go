package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"
)

// Patience is how long a server may be silent, beyond the time that its profile covers.
const Patience = 30 * time.Second

// slowest bounds a reply that keeps trickling in, as a multiple of the patience.
const slowest = 10

// Get passes a successful reply to read, whose own errors it returns as they are.
func (a Address) Get(ctx context.Context, patience time.Duration, read func(io.Reader) error) error {
	return a.get(ctx, patience, slowest*patience, read)
}

// Download is Get for a file that can be large enough to take an hour.
func (a Address) Download(ctx context.Context, patience time.Duration, read func(io.Reader) error) error {
	return a.get(ctx, patience, time.Hour, read)
}

func (a Address) get(parent context.Context, patience, longest time.Duration, read func(io.Reader) error) error {
	covered := a.covered()
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	whole := time.AfterFunc(covered+longest, func() { cancel(fmt.Errorf("the reply was not complete after %v", covered+longest)) })
	defer whole.Stop()
	silence := time.AfterFunc(covered+patience, func() { cancel(fmt.Errorf("timed out: no answer within %v", covered+patience)) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.url.String(), nil)
	if err != nil {
		return errors.New("the URL is malformed")
	}
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password) // as a header, it follows a redirect on this server
		request.URL.User = nil
	}
	body := &reply{ready: time.Now().Add(covered), patience: patience, silence: silence}
	response, err := a.client().Do(request)
	if err == nil {
		defer response.Body.Close()
		body.Reader = response.Body
		if response.StatusCode != http.StatusOK {
			return a.refusal(response)
		}
		err = read(body)
		if body.err == nil {
			return err
		}
		err = body.err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return a.explain(err)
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

func (a Address) client() *http.Client {
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: 1 << 20}
	if a.url.Scheme == "https" || len(a.secrets()) == 0 { // a proxy would see them
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &http.Client{Transport: transport, CheckRedirect: a.checkRedirect}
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
	ready    time.Time
	patience time.Duration
	silence  *time.Timer
	err      error
}

func (r *reply) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.silence.Reset(max(0, time.Until(r.ready)) + r.patience)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

func (a Address) explain(err error) error {
	if wrapper, is := errors.AsType[*url.Error](err); is {
		err = wrapper.Err // it quotes the URL
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the connection closed before the reply was complete; the program may have ended, or a write timeout on the way may be too short")
	}
	if system, is := errors.AsType[*net.OpError](err); is {
		return system.Err
	}
	return errors.New(a.scrub(err.Error()))
}

// refusal quotes the first line of a plain error body, which is how net/http/pprof explains itself.
func (a Address) refusal(response *http.Response) error {
	const mostRead, mostShown = 64 << 10, 200
	status := strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode)))
	var said, advice string
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		body, _ := io.ReadAll(io.LimitReader(response.Body, mostRead)) // the status is enough without it
		said = string(body)
	}
	switch {
	case strings.Contains(said, "already in use"):
		advice = "; a program gives one CPU profile at a time, so wait for the other to end"
	case strings.Contains(said, "WriteTimeout"):
		advice = "; record for fewer seconds, or raise the server's WriteTimeout"
	case response.StatusCode == http.StatusNotFound && response.Header.Get("X-Go-Pprof") == "" && strings.Contains(a.url.Path, "/pprof/"):
		advice = "; does the program serve net/http/pprof there?"
	}
	said, _, _ = strings.Cut(strings.TrimSpace(a.scrub(said)), "\n")
	if said != "" {
		said = ": " + strings.ToValidUTF8(said[:min(len(said), mostShown)], "")
	}
	return refused{"the server answered " + status + said + advice, response.StatusCode}
}

// ErrNotFound matches the refusal of a server that does not have what was asked for.
var ErrNotFound = errors.New("not found")

type refused struct {
	text   string
	status int
}

func (r refused) Error() string { return r.text }

func (r refused) Is(target error) bool {
	return target == ErrNotFound && r.status == http.StatusNotFound
}
