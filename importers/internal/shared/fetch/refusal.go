package fetch

import (
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// ErrClosed is the error of a reply that ended early.
var ErrClosed = errors.New("the connection closed before the reply was complete; the program may have ended, or a write timeout on the way may be too short")

func (a Address) explain(err error) error {
	if wrapper, is := errors.AsType[*url.Error](err); is {
		err = wrapper.Err // it quotes the URL
	}
	system, isSystem := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return ErrClosed
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return fmt.Errorf("its certificate is from an unknown authority; to trust a private one, set %s to its PEM file", authoritiesVariable)
	case isSystem && system.Op == "proxyconnect":
		return fmt.Errorf("the proxy cannot be reached: %w", system.Err)
	case isSystem:
		return system.Err
	case strings.Contains(err.Error(), "invalid proxy address"): // it quotes the proxy's password
		return errors.New("HTTP_PROXY or HTTPS_PROXY is malformed")
	}
	return errors.New(a.scrub(err.Error()))
}

// A Refusal is a reply with another status than 200.
type Refusal struct {
	Status int
	// RetryAfter is how long the server asked to be left alone, or 0.
	RetryAfter time.Duration
	text       string
	// said is the server's whole explanation, which may repeat credentials.
	said string
}

func (r *Refusal) Error() string { return r.text }

// Mentions reports whether the server's explanation has some words.
func (r *Refusal) Mentions(words string) bool { return strings.Contains(r.said, words) }

// ErrNotFound matches the refusal of a server that does not have what was asked for.
var ErrNotFound = errors.New("not found")

// Is makes ErrNotFound match.
func (r *Refusal) Is(target error) bool {
	return target == ErrNotFound && r.Status == http.StatusNotFound
}

// refusal quotes the first line of the server's explanation.
func (a Address) refusal(response *http.Response, body io.Reader) error {
	const mostShown = 200
	status := strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode)))
	said, advice := explanation(response.Header.Get("Content-Type"), body), ""
	switch {
	case strings.Contains(said, "already in use"):
		advice = "; a program gives one CPU profile at a time, so wait for the other to end"
	case strings.Contains(said, "WriteTimeout"):
		advice = "; record for fewer seconds, or raise the server's WriteTimeout"
	case response.StatusCode == http.StatusNotFound && response.Header.Get("X-Go-Pprof") == "" && strings.Contains(a.url.Path, "/pprof/"):
		advice = "; does the program serve net/http/pprof there?"
	}
	shown, _, _ := strings.Cut(strings.TrimSpace(a.scrub(said)), "\n")
	if shown != "" {
		shown = ": " + strings.ToValidUTF8(shown[:min(len(shown), mostShown)], "")
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // it may be missing, or a date
	return &Refusal{response.StatusCode, time.Duration(seconds) * time.Second, "the server answered " + status + shown + advice, said}
}

// explanation returns plain text, which is how net/http/pprof explains itself, or the message in
// a JSON error, which is how Pyroscope does. A page of HTML says nothing in one line.
func explanation(contentType string, body io.Reader) string {
	const mostRead = 64 << 10
	var fault struct{ Message string }
	body = io.LimitReader(body, mostRead)
	switch {
	case strings.HasPrefix(contentType, "text/plain"):
		text, _ := io.ReadAll(body) // the status is enough without it
		return string(text)
	case strings.HasPrefix(contentType, "application/json"):
		_ = json.NewDecoder(body).Decode(&fault) // likewise
	}
	return fault.Message
}
