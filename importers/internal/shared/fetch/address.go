// Package fetch gets a profile over HTTP, within bounds, and keeps a URL's credentials out
// of all that it returns.
package fetch

import (
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Address is a URL whose user, password and query may be secret. It prints without them.
type Address struct {
	url   url.URL
	login Login
}

// Login is credentials that are no part of a URL. A token outranks a user and password.
type Login struct{ Token, User, Password, Tenant string }

// WithLogin returns the address with credentials to send along.
func (a Address) WithLogin(login Login) Address {
	a.login = login
	return a
}

// header is all that the server is told of the credentials. As headers, they follow a redirect on that server.
func (a Address) header() http.Header {
	request, login := http.Request{Header: http.Header{}}, a.login
	switch user := a.url.User; {
	case login.Token != "":
		request.Header.Set("Authorization", "Bearer "+login.Token)
	case login.User != "" || login.Password != "":
		request.SetBasicAuth(login.User, login.Password)
	case user != nil:
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	if login.Tenant != "" {
		request.Header.Set("X-Scope-OrgID", login.Tenant)
	}
	return request.Header
}

// IsURL reports whether a text begins as an HTTP URL does.
func IsURL(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// A URL without its scheme must not be mistaken for a file's name, such as notes.txt:12. So it
// has a path of net/http/pprof, or else a host that is no name at all.
var (
	shortProfileURL = regexp.MustCompile(`^([^/]*@)?([\w.-]*|\[[[:xdigit:]:.]+\]):\d{1,5}(/[^?]*)?/pprof/\w+/?(\?.*)?$`)
	shortProgramURL = regexp.MustCompile(`^((?:[^/]*@)?(?:|localhost|\d+(?:\.\d+){3}|\[[[:xdigit:]:.]+\]):\d{1,5})/?(\?.*)?$`)
)

// URLOf returns the URL that a path stands for, or "" if it is a file's. A file that exists is
// always that. A program's address alone stands for its CPU profile, as it does for pprof.
func URLOf(path string) string {
	if IsURL(path) {
		return path
	}
	if !strings.Contains(path, ":") {
		return ""
	}
	short := shortProgramURL.ReplaceAllString(path, "$1/debug/pprof/profile$2")
	if _, err := os.Lstat(path); err == nil || !shortProfileURL.MatchString(short) {
		return ""
	}
	return WithScheme(short)
}

// WithScheme completes host:6060 and :6060, which is how a Go program names where it listens.
func WithScheme(text string) string {
	if hasScheme.MatchString(text) {
		return text
	}
	return "http://" + missingHost.ReplaceAllString(text, "${1}localhost$2")
}

var (
	hasScheme   = regexp.MustCompile(`^[^/?]*://`)
	missingHost = regexp.MustCompile(`^([^/]*@)?(:\d+(?:$|[/?]))`)
)

// Parse never quotes the text, since in a malformed URL any part may be the password.
func Parse(text string) (Address, error) {
	u, err := url.Parse(text)
	switch {
	case !IsURL(text):
		return Address{}, errors.New("only http and https URLs can be read")
	case err != nil || u.Hostname() == "":
		return Address{}, errors.New("it is malformed; in a user name or password, write signs such as / ? # % as %2F %3F %23 %25")
	case strings.Contains(u.EscapedPath()+u.RawQuery+u.EscapedFragment(), "@"):
		return Address{}, errors.New("it has an @ after its host; write that as %40, and / ? # in a password as %2F %3F %23")
	}
	return Address{url: *u}, nil
}

// String returns the host and the path.
func (a Address) String() string { return a.url.Host + strings.TrimRight(a.url.Path, "/") }

// Same reports whether two addresses differ at most in their user and password.
func (a Address) Same(b Address) bool {
	a.url.User, b.url.User = nil, nil
	return a.url == b.url
}

// Host returns the host and any port.
func (a Address) Host() string { return a.url.Host }

// Path returns the path, without a slash at its end.
func (a Address) Path() string { return strings.TrimRight(a.url.Path, "/") }

// AsksDuration reports whether the address is that of a profile which lasts as long as it is
// told to. Go's CPU profile does so by default.
func (a Address) AsksDuration() bool {
	return a.url.Query().Has("seconds") || strings.HasSuffix(a.Path(), "/pprof/profile")
}

// Parameter returns one of those that net/http/pprof knows, which are no secret, or "".
func (a Address) Parameter(name string) string {
	if !slices.Contains(pprofParameters, name) {
		return ""
	}
	return a.url.Query().Get(name)
}

// pprofParameters are those that net/http/pprof knows. Any other may be a token.
var pprofParameters = []string{"seconds", "debug", "gc"}

// At returns the address of a profile in binary form at another path of the same server.
// It covers so many seconds, or without them is a snapshot.
func (a Address) At(path, seconds string) Address {
	a.url.Path, a.url.RawPath = path, ""
	return a.With("debug", "").With("seconds", seconds)
}

// With sets a parameter, or removes it if the value is empty. The others stay as they were spelled.
func (a Address) With(name, value string) Address {
	query := slices.DeleteFunc(strings.Split(a.url.RawQuery, "&"), func(pair string) bool {
		other, _, _ := strings.Cut(pair, "=")
		return pair == "" || other == name
	})
	if value != "" {
		query = append(query, name+"="+value)
	}
	a.url.RawQuery = strings.Join(query, "&")
	return a
}

// secrets lists the credentials in each form that a server might repeat them in, the longest first.
func (a Address) secrets() (all []string) {
	if user := a.url.User; user != nil {
		password, _ := user.Password()
		all = append(strings.Split(user.String(), ":"), user.Username(), password,
			base64.RawStdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if login := a.login; login != (Login{}) {
		all = append(all, login.Token, login.User, login.Password, login.Tenant,
			base64.RawStdEncoding.EncodeToString([]byte(login.User+":"+login.Password)))
	}
	for pair := range strings.SplitSeq(a.url.RawQuery, "&") {
		name, value, named := strings.Cut(pair, "=")
		if !named {
			value = name
		}
		if plain, _ := url.QueryUnescape(value); !slices.Contains(pprofParameters, name) {
			all = append(all, value, plain)
		}
	}
	all = slices.DeleteFunc(all, func(secret string) bool { return secret == "" })
	slices.SortFunc(all, func(x, y string) int { return len(y) - len(x) })
	return all
}

func (a Address) scrub(text string) string {
	for _, secret := range a.secrets() {
		text = strings.ReplaceAll(text, secret, "…")
	}
	return text
}
