// Package fetch gets a profile over HTTP, within bounds, and keeps a URL's credentials out
// of all that it returns.
package fetch

import (
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
)

// Address is a URL whose user, password and query may be secret. It prints without them.
type Address struct{ url url.URL }

// IsURL reports whether a text begins as an HTTP URL does.
func IsURL(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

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
	return Address{*u}, nil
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

// pprofParameters are those that net/http/pprof knows. Any other may be a token.
var pprofParameters = []string{"seconds", "debug", "gc"}

// At returns the address of a profile in binary form at another path of the same server.
// It covers so many seconds, or without them is a snapshot.
func (a Address) At(path, seconds string) Address {
	query := slices.DeleteFunc(strings.Split(a.url.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return pair == "" || name == "seconds" || name == "debug"
	})
	if seconds != "" {
		query = append(query, "seconds="+seconds)
	}
	a.url.Path, a.url.RawPath, a.url.RawQuery = path, "", strings.Join(query, "&")
	return a
}

// secrets lists the credentials in each form that a server might repeat them in, the longest first.
func (a Address) secrets() (all []string) {
	if user := a.url.User; user != nil {
		password, _ := user.Password()
		all = append(strings.Split(user.String(), ":"), user.Username(), password,
			base64.RawStdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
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
