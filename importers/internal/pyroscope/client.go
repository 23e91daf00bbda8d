package pyroscope

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"flamebook/importers/internal/shared/fetch"
	"flamebook/importers/internal/shared/limit"
)

// Options say how a server is asked.
type Options struct {
	// Now is what relative times count from.
	Now    time.Time
	Limits limit.Limits
	// Timeout is how long the server may be silent, and Pause the wait before the first retry.
	Timeout, Pause time.Duration
}

// DefaultOptions waits a little longer than the server's own limit of 30 s, so that its error is the one reported.
func DefaultOptions(now time.Time, limits limit.Limits) Options {
	return Options{Now: now, Limits: limits, Timeout: 40 * time.Second, Pause: 250 * time.Millisecond}
}

// client speaks the Connect protocol, in which a call is a POST of one bare message.
type client struct {
	Options
	address  fetch.Address
	hasLogin bool
	// longest is the longest range that the server is thought to take.
	longest atomic.Int64
}

func newClient(q Query, options Options) (*client, error) {
	address, err := q.address()
	if err != nil {
		return nil, err
	}
	login := loginFor(q.Server)
	c := &client{Options: options, address: address.WithLogin(login), hasLogin: login != fetch.Login{}}
	c.longest.Store(day)
	return c, nil
}

// namedServer is the one that the variables of Pyroscope's own client are for, or nil.
func namedServer() *url.URL {
	named, err := url.Parse(strings.TrimSpace(os.Getenv("PROFILECLI_URL")))
	if err != nil || named.Hostname() == "" {
		return nil
	}
	return named
}

// DefaultServer returns the server that PROFILECLI_URL names, or else where Pyroscope listens unless told otherwise.
func DefaultServer() string {
	named := namedServer()
	if named == nil {
		return "http://localhost:4040"
	}
	return named.Scheme + "://" + named.Host + strings.TrimRight(named.EscapedPath(), "/")
}

// loginFor gives credentials to no other server than theirs. Behind one host, a path may lead to another.
func loginFor(server string) fetch.Login {
	named := namedServer()
	asked, err := url.Parse(server)
	if named == nil || err != nil || identity(asked) != identity(named) {
		return fetch.Login{}
	}
	variable := func(name string) string { return strings.TrimSpace(os.Getenv("PROFILECLI_" + name)) }
	login := fetch.Login{Token: variable("TOKEN"), User: variable("USERNAME"), Password: variable("PASSWORD"), Tenant: variable("TENANT_ID")}
	if login.User == "" && login.Password == "" {
		login.User = named.User.Username()
		login.Password, _ = named.User.Password()
	}
	return login
}

func identity(server *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[server.Scheme]
	return server.Scheme + "://" + strings.TrimSuffix(strings.ToLower(server.Host), usualPort) + strings.TrimRight(server.EscapedPath(), "/")
}

// call tries again, a few times and with growing waits, while the server says that it is busy.
func (c *client) call(ctx context.Context, method, contentType string, request []byte) (reply []byte, err error) {
	const attempts, longestWait = 5, 20 * time.Second
	address := c.address.At(c.address.Path()+"/querier.v1.QuerierService/"+method, "")
	// Without the second part of Accept, labels with dots in their names are left out.
	message := fetch.Message{ContentType: contentType, Accept: "*/*; allow-utf8-labelnames=true", Body: request}
	for attempt := 1; ; attempt++ {
		err = address.Post(ctx, message, c.Timeout, func(body io.Reader) (err error) {
			reply, err = io.ReadAll(io.LimitReader(body, c.Limits.Buffer+1))
			if int64(len(reply)) > c.Limits.Buffer {
				return c.Limits.TooLarge("the reply")
			}
			return err
		})
		if !isTransient(err) {
			return reply, c.advise(err)
		}
		if attempt == attempts {
			return nil, fmt.Errorf("%w (asked %d times)", err, attempts)
		}
		wait := c.Pause << (attempt - 1)
		if refusal, is := errors.AsType[*fetch.Refusal](err); is {
			wait = max(wait, min(refusal.RetryAfter, longestWait))
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait + rand.N(wait/2+1)):
		}
	}
}

func statusOf(err error) int {
	if refusal, is := errors.AsType[*fetch.Refusal](err); is {
		return refusal.Status
	}
	return 0
}

// isTransient is true of what may be over in a moment. Silence is not: asking again would add to the load that caused it.
func isTransient(err error) bool {
	busy := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	return slices.Contains(busy, statusOf(err)) || errors.Is(err, fetch.ErrClosed) || errors.Is(err, syscall.ECONNRESET)
}

// isTooLong goes by the words that all releases have. Only later ones name max_query_length.
func isTooLong(err error) bool {
	refusal, is := errors.AsType[*fetch.Refusal](err)
	return is && refusal.Mentions("time range exceeds the limit")
}

func isDenied(err error) bool {
	return statusOf(err) == http.StatusUnauthorized || statusOf(err) == http.StatusForbidden
}

// isOutage is true of a failure that is the whole server's, and not one request's.
func isOutage(err error) bool {
	return isTransient(err) || isDenied(err) || errors.Is(err, fetch.ErrTimedOut) || errors.Is(err, syscall.ECONNREFUSED)
}

func (c *client) advise(err error) error {
	switch {
	case isDenied(err) && c.hasLogin:
		return fmt.Errorf("%w; check PROFILECLI_TOKEN, _USERNAME, _PASSWORD and _TENANT_ID", err)
	case isDenied(err):
		return fmt.Errorf("%w; no credentials were sent: set PROFILECLI_URL to this server, and PROFILECLI_TOKEN, _USERNAME, _PASSWORD or _TENANT_ID", err)
	case errors.Is(err, fetch.ErrNotFound):
		return fmt.Errorf("%w; is this Pyroscope's URL, with its path prefix?", err)
	}
	return err
}

func callJSON[Reply any](ctx context.Context, c *client, method string, request request) (reply Reply, err error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	data, err := c.call(ctx, method, "application/json", encoded)
	if err == nil && json.Unmarshal(data, &reply) != nil {
		err = errors.New("the reply is not Pyroscope's; is this its URL, or is a login page in the way?")
	}
	return reply, err
}

// request has the fields of all the methods that are called with JSON.
type request struct {
	Start      int64    `json:"start,string"`
	End        int64    `json:"end,string"`
	Matchers   []string `json:"matchers,omitempty"`
	LabelNames []string `json:"labelNames,omitempty"`
	Type       string   `json:"profileTypeID,omitempty"`
	Selector   string   `json:"labelSelector,omitempty"`
	GroupBy    []string `json:"groupBy,omitempty"`
	Seconds    float64  `json:"step,omitempty"`
	Limit      int      `json:"limit,omitempty"`
}

// inParts calls ask for each part of a span, as cut makes them for the longest range that the
// server takes. If that turns out to be shorter, it goes on with half of it.
func (c *client) inParts(whole span, cut func(rest span, longest int64) span, ask func(part span) error) error {
	const shortest = 10 * minute
	for rest := whole; rest.length() > 0; {
		longest := c.longest.Load()
		part := cut(rest, longest)
		err := ask(part)
		switch {
		case isTooLong(err) && longest > shortest:
			c.longest.CompareAndSwap(longest, longest/2)
		case err != nil:
			return err
		default:
			rest.from = part.until
		}
	}
	return nil
}

func firstPart(rest span, longest int64) span {
	return span{rest.from, min(rest.until, rest.from+longest)}
}
