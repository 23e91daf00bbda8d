package kit

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"time"
)

// Certificate returns a server's settings with a new certificate, which is its own authority.
func Certificate(t Failer, host string) *tls.Config {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	Must(t, err)
	template := &x509.Certificate{DNSNames: []string{host}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Must(t, err)
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: private}}}
}
