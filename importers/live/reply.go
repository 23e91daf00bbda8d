package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/pprof/profile"
	"github.com/klauspost/compress/gzip"

	"flamebook/model"
)

// ask returns one profile, and its file in gzipped form.
func (r *Recording) ask(ctx context.Context, s series) (*profile.Profile, []byte, error) {
	var reply []byte
	err := s.address.Get(ctx, r.plan.Timeout, func(body io.Reader) (err error) {
		reply, err = r.readAll(body)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return r.parse(reply)
}

func (r *Recording) readAll(input io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(input, r.plan.MaxReply+1))
	switch {
	case int64(len(data)) > r.plan.MaxReply:
		return nil, fmt.Errorf("the reply is larger than %s; raise the limit with record --max-reply", model.Whole(r.plan.MaxReply).Human(model.Bytes))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the reply was cut short")
	}
	return data, err
}

// parse wants a whole profile. A login page must not pass for one.
func (r *Recording) parse(reply []byte) (p *profile.Profile, packed []byte, err error) {
	plain := reply
	unpacker, notGzip := gzip.NewReader(bytes.NewReader(reply))
	if notGzip == nil {
		plain, err = r.readAll(unpacker)
		if err != nil {
			return nil, nil, err
		}
	}
	p, err = profile.ParseUncompressed(plain)
	if err != nil || p.CheckValid() != nil || len(p.SampleType) == 0 {
		return nil, nil, errors.New("the reply is not a pprof profile")
	}
	if notGzip == nil {
		return p, reply, nil
	}
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	_, err = packer.Write(plain)
	err = errors.Join(err, packer.Close())
	return p, out.Bytes(), err
}
