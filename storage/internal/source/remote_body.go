package source

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// contentEncoding returns how a body is compressed for transfer, or "".
func contentEncoding(response *http.Response) string {
	var encodings []string
	for label := range strings.SplitSeq(strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ",")), ",") {
		switch label = strings.TrimPrefix(strings.TrimSpace(label), "x-"); label {
		case "gzip", "br", "compress", "deflate", "zstd": // object stores echo any other label, such as aws-chunked or utf-8
			encodings = append(encodings, label)
		}
	}
	return strings.Join(encodings, ", ")
}

// openBody returns the whole file in a reply, and its size, or a negative number if the reply does not tell.
func openBody(name string, response *http.Response, limit int64) (body io.Reader, size int64, err error) {
	switch encoding := contentEncoding(response); {
	case !isWhole(response):
		return nil, 0, &failure{cause: "the server sent a part when asked for the whole"}
	case encoding == "gzip":
		if body, err = gzip.NewReader(response.Body); err != nil {
			return nil, 0, broken(err)
		}
		return body, unknownSize, nil
	case encoding != "":
		return nil, 0, fault.New(fault.ErrUnsupported, "%s is served with Content-Encoding %s, which is not supported", name, encoding)
	case response.ContentLength > limit:
		return nil, 0, tooLarge(name, limit)
	}
	return response.Body, response.ContentLength, nil
}

// readBody returns a whole file from a reply, in buf if it fits.
func readBody(name string, response *http.Response, buf []byte, limit int64) ([]byte, error) {
	body, size, err := openBody(name, response, limit)
	switch {
	case err != nil:
		return nil, err
	case size < 0:
		return readUnsized(name, body, buf, limit)
	}
	buf = sized(buf, size)
	return buf, fillFrom(body, buf)
}

// copyBody writes a whole file from a reply.
func copyBody(w io.Writer, name string, response *http.Response, limit int64) error {
	body, _, err := openBody(name, response, limit)
	if err != nil {
		return err
	}
	switch n, err := io.Copy(w, io.LimitReader(body, limit+1)); {
	case n > limit:
		return tooLarge(name, limit)
	case errors.Is(err, fault.ErrIO): // of the writer
		return err
	default:
		return bodyFailure(err)
	}
}

func readUnsized(name string, body io.Reader, buf []byte, limit int64) ([]byte, error) {
	for buf = buf[:0]; ; {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, int(min(limit-int64(len(buf)), int64(len(buf))+4096))+1)
		}
		n, err := body.Read(buf[len(buf):cap(buf)])
		switch buf = buf[:len(buf)+n]; {
		case int64(len(buf)) > limit:
			return nil, tooLarge(name, limit)
		case errors.Is(err, io.EOF):
			return buf, nil
		case err != nil:
			return nil, broken(err)
		}
	}
}

func fillFrom(body io.Reader, dst []byte) error {
	_, err := io.ReadFull(body, dst)
	return bodyFailure(err)
}

func bodyFailure(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return &failure{cause: "the reply was cut short"}
	}
	return broken(err)
}
